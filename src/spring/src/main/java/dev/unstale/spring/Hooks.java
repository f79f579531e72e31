package dev.unstale.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Takes the place of Spring's cache interceptor, and listens to the transaction managers. */
final class Hooks implements BeanPostProcessor, PriorityOrdered {
  private static final TransactionExecutionListener TRANSACTIONS =
      new TransactionExecutionListener() {
        @Override
        public void beforeBegin(TransactionExecution transaction) {
          if (canCommitRows(transaction)) {
            Commit.beforeBegin();
          }
        }

        @Override
        public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
          if (canCommitRows(transaction)) {
            Commit.afterBegin(failure == null);
          }
        }

        @Override
        public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
          if (canCommitRows(transaction)) {
            Call.sawCommit();
          }
        }

        /** Unlike {@code beforeRollback}, this is also called for a commit that turns into one. */
        @Override
        public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
          Call.sawRollback();
        }
      };

  private final BeanFactory beans;

  Hooks(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof ConfigurableTransactionManager transactions
        && bean instanceof PlatformTransactionManager
        && !transactions.getTransactionExecutionListeners().contains(TRANSACTIONS)) {
      transactions.addListener(TRANSACTIONS);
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

  private static boolean canCommitRows(TransactionExecution transaction) {
    return transaction.isNewTransaction() && !transaction.isReadOnly();
  }
}
