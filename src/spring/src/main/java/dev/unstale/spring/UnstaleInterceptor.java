package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.core.MethodClassKey;
import org.springframework.expression.ExpressionException;

/**
 * Spring's cache interceptor, plus what its {@link Cache} interface leaves out: which annotation is
 * asking, what the method returns, and when the call ends. Other managers' caches pass untouched.
 */
final class UnstaleInterceptor extends CacheInterceptor {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(UnstaleInterceptor.class);

  private final transient Map<MethodClassKey, Signature> signatures = new ConcurrentHashMap<>();
  private final transient BeanFactory beans;
  private volatile boolean started;

  UnstaleInterceptor(CacheInterceptor original, BeanFactory beans) {
    configure(
        original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
    setCacheOperationSource(original.getCacheOperationSource());
    setBeanFactory(beans);
    this.beans = beans;
  }

  /** Whether a method evicts or puts in a cache that may be Unstale's. */
  boolean writes(Method method, Class<?> targetClass) {
    Collection<CacheOperation> operations =
        requireNonNull(getCacheOperationSource()).getCacheOperations(method, targetClass);
    return operations != null
        && operations.stream()
            .anyMatch(each -> !(each instanceof CacheableOperation) && mayBeOurs(each));
  }

  /** Intercepts for a target that is not the invocation's own, but a proxy around that. */
  @Nullable Object invokeFor(Object target, MethodInvocation invocation) throws Throwable {
    CacheOperationInvoker invoker =
        () -> {
          try {
            return invocation.proceed();
          } catch (Throwable e) {
            throw new CacheOperationInvoker.ThrowableWrapper(e);
          }
        };
    try {
      return execute(invoker, target, invocation.getMethod(), invocation.getArguments());
    } catch (CacheOperationInvoker.ThrowableWrapper e) {
      throw e.getOriginal();
    }
  }

  @Override
  protected @Nullable Object execute(
      CacheOperationInvoker invoker, Object target, Method method, Object[] args) {
    if (!started && writes(method, AopProxyUtils.ultimateTargetClass(target))) {
      // Until start-up ends Spring ignores the annotations, but other instances are serving the
      // key.
      afterSingletonsInstantiated();
    }
    try (Call call = Call.begin()) {
      return call.endsWith(super.execute(() -> call.run(invoker::invoke), target, method, args));
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    super.afterSingletonsInstantiated();
    started = true;
  }

  @Override
  protected CacheOperationContext getOperationContext(
      CacheOperation operation, Method method, Object[] args, Object target, Class<?> targetClass) {
    if (operation instanceof CacheableOperation
        || (operation instanceof CacheEvictOperation evict && evict.isBeforeInvocation())) {
      return super.getOperationContext(operation, method, args, target, targetClass);
    }
    LateEviction eviction =
        new LateEviction(getCacheOperationMetadata(operation, method, targetClass), args, target);
    Call.current().onFailure(eviction::afterFailure);
    return eviction;
  }

  @Override
  protected Collection<? extends Cache> getCaches(
      CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
    Collection<? extends Cache> resolved = super.getCaches(context, resolver);
    List<Cache> caches = new ArrayList<>(resolved.size());
    for (Cache cache : resolved) {
      caches.add(cache instanceof SpringCache ours ? bind(ours.region, context) : cache);
    }
    return caches;
  }

  private boolean mayBeOurs(CacheOperation operation) {
    CacheResolver usual = getCacheResolver();
    CacheManager manager;
    if (!operation.getCacheManager().isEmpty()) {
      manager = getBean(operation.getCacheManager(), CacheManager.class);
    } else if (!operation.getCacheResolver().isEmpty()) {
      return true;
    } else if (usual == null) {
      manager = beans.getBean(CacheManager.class);
    } else if (usual instanceof SimpleCacheResolver simple) {
      manager = simple.getCacheManager();
    } else {
      return true;
    }
    return operation.getCacheNames().stream()
        .anyMatch(name -> manager.getCache(name) instanceof SpringCache);
  }

  private Cache bind(Region region, CacheOperationInvocationContext<CacheOperation> context) {
    Method method = context.getMethod();
    Class<?> targetClass = context.getTarget().getClass();
    Signature signature =
        signatures.computeIfAbsent(
            new MethodClassKey(method, targetClass), key -> new Signature(method, targetClass));
    return context.getOperation() instanceof CacheableOperation
        ? new Reading(region, Call.current(), signature)
        : new Writing(region, Call.current(), signature);
  }

  /**
   * An eviction or put that follows the method. Spring drops it if the method throws or {@code
   * unless} vetoes, though a change may have committed, or be about to.
   */
  private final class LateEviction extends CacheOperationContext {
    LateEviction(CacheOperationMetadata metadata, Object[] args, Object target) {
      super(metadata, args, target);
    }

    @Override
    protected boolean canPutToCache(@Nullable Object value) {
      boolean allowed = super.canPutToCache(value);
      if (!allowed) {
        evict(value, false);
      }
      return allowed;
    }

    void afterFailure() {
      try {
        if (getOperation().getCondition().contains("#result") || isConditionPassing(null)) {
          // With no result to name the key, it could be any.
          evict(null, getOperation().getKey().contains("#result"));
        }
      } catch (RuntimeException e) {
        // The caller is to get the method's own exception.
        LOG.warn("Could not evict after {} had failed: {}", getMethod(), e.toString());
      }
    }

    private void evict(@Nullable Object result, boolean anyKey) {
      boolean all =
          anyKey || (getOperation() instanceof CacheEvictOperation evict && evict.isCacheWide());
      Object key = all ? null : keyIfAny(result);
      for (Cache cache : getCaches()) {
        if (cache instanceof Writing && all) {
          cache.clear();
        } else if (cache instanceof Writing && key != null) {
          cache.evict(key);
        }
      }
    }

    private @Nullable Object keyIfAny(@Nullable Object result) {
      try {
        return generateKey(result);
      } catch (ExpressionException needsTheResult) {
        return null;
      }
    }
  }
}
