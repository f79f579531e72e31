package dev.unstale.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** Receives the results of a native query, and has no table. */
@Entity
public class Total {
  @Id long id;
}
