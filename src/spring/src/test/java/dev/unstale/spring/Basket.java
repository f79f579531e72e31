package dev.unstale.spring;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.ManyToOne;
import java.util.HashSet;
import java.util.Set;

/** An entity with a composite key, an association and a collection. */
@Entity
public class Basket {
  @Embeddable
  public static class Id {
    private long shop;
    private long number;

    protected Id() {}

    Id(long shop, long number) {
      this.shop = shop;
      this.number = number;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Id id && shop == id.shop && number == id.number;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(31 * shop + number);
    }
  }

  @EmbeddedId Id id;

  @ManyToOne Product product;

  @ElementCollection Set<String> notes = new HashSet<>();
}
