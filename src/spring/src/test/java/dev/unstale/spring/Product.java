package dev.unstale.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PostLoad;

@Entity
public class Product {
  static Runnable onLoad = () -> {};

  @Id private long id;
  private String name;

  protected Product() {}

  Product(long id, String name) {
    this.id = id;
    this.name = name;
  }

  @PostLoad
  void loaded() {
    onLoad.run();
  }

  public long getId() {
    return id;
  }

  public String getName() {
    return name;
  }

  void setName(String name) {
    this.name = name;
  }
}
