package dev.unstale.spring;

import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.jpa.repository.JpaRepository;

/** A repository whose annotations lie outside the proxy that has its transactions. */
public interface Products extends JpaRepository<Product, Long> {

  @Override
  @CacheEvict(cacheNames = "product", key = "#p0.id")
  <S extends Product> S save(S product);

  @Cacheable("product")
  Optional<Product> findProductById(long id);
}
