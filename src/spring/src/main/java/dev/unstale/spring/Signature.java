package dev.unstale.spring;

import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** What a cached method declares that it returns, and so the type that its values are read as. */
final class Signature {
  private final Method method;
  private final boolean async;

  /** Spring takes the value out of an Optional, but not out of one in a future. */
  private final boolean optionalInFuture;

  private final ResolvableType value;

  Signature(Method method, Class<?> targetClass) {
    this.method = method;
    ResolvableType returned = ResolvableType.forMethodReturnType(method, targetClass);
    this.async = CompletableFuture.class.isAssignableFrom(returned.toClass());
    ResolvableType content = async ? returned.as(CompletableFuture.class).getGeneric() : returned;
    boolean optional = content.toClass() == Optional.class;
    this.optionalInFuture = async && optional;
    this.value = optional ? content.getGeneric() : content;
    if (KotlinDetector.isSuspendingFunction(method)
        || (!CompletionStage.class.isAssignableFrom(returned.toClass())
            && ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned.toClass())
                != null)) {
      throw unsupported();
    }
  }

  boolean isAsync() {
    return async;
  }

  ValueType valueType(Region region) {
    Class<?> raw = value.toClass();
    if (Future.class.isAssignableFrom(raw) || CompletionStage.class.isAssignableFrom(raw)) {
      throw unsupported();
    }
    return region.type(value);
  }

  /** Another method of the cache may have stored a null. */
  boolean canReturn(@Nullable Object cached) {
    Class<?> returned = method.getReturnType();
    return cached != null || !returned.isPrimitive() || returned == void.class;
  }

  Cache.ValueWrapper wrap(Cache.ValueWrapper hit) {
    return optionalInFuture ? new SimpleValueWrapper(Optional.ofNullable(hit.get())) : hit;
  }

  @Nullable Object unwrap(@Nullable Object result) {
    return optionalInFuture ? ObjectUtils.unwrapOptional(result) : result;
  }

  private IllegalStateException unsupported() {
    return new IllegalStateException(
        "Unstale blocks on Redis and JDBC, and cannot serve %s. Return a value or a CompletableFuture."
            .formatted(ClassUtils.getQualifiedMethodName(method)));
  }
}
