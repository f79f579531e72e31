package dev.unstale.spring;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * The annotated service. Most methods run the body that a test hands them, so that the test decides
 * what happens between Spring's get and its put.
 */
class Shop {
  record Tag(String name, Instant since) {}

  @Cacheable(cacheNames = "product", key = "#id")
  public String name(long id, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(cacheNames = "product", key = "#id", sync = true)
  public String nameInSync(long id, Callable<String> body) throws Exception {
    return body.call();
  }

  @Cacheable(cacheNames = "product", key = "#id", unless = "#result == 'vetoed'")
  public String nameUnlessVetoed(long id, Supplier<String> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  @Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
  public String nameInSnapshot(long id, Supplier<String> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  @Transactional
  public String nameInTransaction(long id, Supplier<String> body) {
    return body.get();
  }

  @Cacheable(
      cacheNames = {"product", "listing"},
      key = "#id")
  public String nameInBoth(long id, Supplier<String> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public Optional<String> optionalName(long id, Supplier<Optional<String>> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public CompletableFuture<Optional<String>> futureName(
      long id, Supplier<CompletableFuture<Optional<String>>> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id", sync = true)
  public CompletableFuture<String> futureNameInSync(
      long id, Supplier<CompletableFuture<String>> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public int price(long id, IntSupplier body) {
    return body.getAsInt();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public Map<Long, List<Tag>> tags(long id, Supplier<Map<Long, List<Tag>>> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public Object anything(long id, Supplier<Object> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public Product entity(long id, Supplier<Product> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "listing", key = "#id")
  public String listing(long id, Supplier<String> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "rate", key = "#id")
  public String rate(long id, Supplier<String> body) {
    return body.get();
  }

  @Cacheable(cacheNames = "basket", key = "#id")
  public Basket basket(Basket.Id id, Supplier<Basket> body) {
    return body.get();
  }

  @Cacheable("pair")
  public String pair(String first, String second) {
    return "none".equals(second) && !"null".equals(first) ? null : first + "|" + second;
  }

  @Cacheable("product")
  public Flow.Publisher<String> published(long id) {
    return new SubmissionPublisher<>();
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  @Transactional
  public void change(long id, Runnable body) {
    body.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public void changeApart(long id, Runnable body) {
    body.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  public void changeBare(long id, Runnable body) {
    body.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id", beforeInvocation = true)
  @Transactional
  public void changeEvictingFirst(long id, Runnable body) {
    body.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id", beforeInvocation = true)
  public void changeBareEvictingFirst(long id, Runnable body) {
    body.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  public CompletableFuture<Void> changeLater(long id, CompletableFuture<Void> done) {
    return done;
  }

  @CacheEvict(cacheNames = "product", allEntries = true)
  @Transactional
  public void changeAll(Runnable body) {
    body.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  @Transactional
  public void changeAndComplain(long id, Runnable body) throws IOException {
    body.run();
    throw new IOException("checked, so it commits");
  }

  @CachePut(cacheNames = "product", key = "#result.id")
  @Transactional
  public Product saveAndComplain(Runnable body) throws IOException {
    body.run();
    throw new IOException("checked, so it commits");
  }

  @CachePut(cacheNames = "product", key = "#id", unless = "#result == null")
  @Transactional
  public String putUnlessNull(long id, Supplier<String> body) {
    return body.get();
  }

  @Caching(
      put = @CachePut(cacheNames = "product", key = "#result.id"),
      evict = @CacheEvict(cacheNames = "listing", key = "#result.id"))
  @Transactional
  public Product save(Supplier<Product> body) {
    return body.get();
  }
}
