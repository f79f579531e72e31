package dev.unstale.spring;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Takes the place of Spring's cache interceptor, and listens to the transaction managers. */
final class Hooks implements BeanPostProcessor, PriorityOrdered {
  private static final TransactionExecutionListener ROLLBACKS =
      new TransactionExecutionListener() {
        @Override
        public void beforeRollback(TransactionExecution transaction) {
          Call.sawRollback();
        }
      };

  private final BeanFactory beans;

  Hooks(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof ConfigurableTransactionManager transactions) {
      transactions.addListener(ROLLBACKS);
    }
    return bean.getClass() == CacheInterceptor.class
        ? new UnstaleInterceptor((CacheInterceptor) bean, beans)
        : bean;
  }

  /** First, since the interceptor is made as soon as any bean is considered for a proxy. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
