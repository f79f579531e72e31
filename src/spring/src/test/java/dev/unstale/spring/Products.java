package dev.unstale.spring;

import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.jpa.repository.JpaRepository;

/** A repository whose annotations lie outside the proxy that has its transactions. */
public interface Products extends JpaRepository<Product, Long> {

  @Override
  @CacheEvict(cacheNames = "product", key = "#p0.id")
  <S extends Product> S save(S product);

  @Cacheable("product")
  Optional<Product> findProductById(long id);

  @Cacheable("page")
  Page<Product> findByName(String name, Pageable pageable);

  @Cacheable("slice")
  Slice<Product> readByName(String name, Pageable pageable);
}
