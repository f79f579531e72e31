package dev.unstale.spring;

import java.lang.reflect.Method;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Where the cache's advice lies outside the transaction's, moves it inside for the methods that
 * evict or put, so that their outbox rows commit with their changes. Methods that only read keep
 * their order, and their hits open no transaction. So do those of other cache managers, which would
 * evict before the commit.
 */
final class AdviceOrder implements SmartInstantiationAwareBeanPostProcessor {

  /** A bean in a cycle gets its proxy here. */
  @Override
  public Object getEarlyBeanReference(Object bean, String name) {
    return postProcessAfterInitialization(bean, name);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy) {
      Advisor[] advisors = proxy.getAdvisors();
      for (int i = 0; i < advisors.length; i++) {
        if (advisors[i] instanceof BeanFactoryCacheOperationSourceAdvisor advisor
            && advisor.getAdvice() instanceof UnstaleInterceptor caching) {
          split(proxy, advisor, caching);
        }
      }
    }
    return bean;
  }

  private static void split(Advised proxy, PointcutAdvisor advisor, UnstaleInterceptor caching) {
    Class<?> targetClass = AopProxyUtils.ultimateTargetClass(proxy);
    Predicate<Method> writes = method -> caching.writes(method, targetClass);
    int transactional = indexOfTransactions(proxy);
    if (transactional > proxy.indexOf(advisor)) {
      proxy.addAdvisor(transactional + 1, new DefaultPointcutAdvisor(where(writes), caching));
    } else if (transactional < 0
        && AopProxyUtils.getSingletonTarget(proxy) instanceof Advised inner
        && indexOfTransactions(inner) >= 0) {
      // A Spring Data repository is a proxy already, and its transactions are in there.
      MethodInterceptor advice = invocation -> caching.invokeFor(inner, invocation);
      inner.addAdvisor(
          indexOfTransactions(inner) + 1, new DefaultPointcutAdvisor(where(writes), advice));
    } else {
      return;
    }
    ComposablePointcut reads =
        new ComposablePointcut(advisor.getPointcut()).intersection(where(writes.negate()));
    proxy.replaceAdvisor(advisor, new DefaultPointcutAdvisor(reads, caching));
  }

  private static int indexOfTransactions(Advised proxy) {
    Advisor[] advisors = proxy.getAdvisors();
    int index = advisors.length - 1;
    while (index >= 0 && !(advisors[index].getAdvice() instanceof TransactionInterceptor)) {
      index--;
    }
    return index;
  }

  private static Pointcut where(Predicate<Method> test) {
    return new StaticMethodMatcherPointcut() {
      @Override
      public boolean matches(Method method, Class<?> targetClass) {
        return test.test(method);
      }
    };
  }
}
