package dev.unstale.spring;

/** Why a method's result was not cached. */
enum Obstacle {
  WRITTEN("its transaction has written"),
  OLD_SNAPSHOT("its transaction holds an older snapshot. Call it first, or under READ COMMITTED"),
  PERSISTENCE_CONTEXT(
      "the JPA persistence context held entities, which may be old or changed. Call it before"
          + " loading any, and see to spring.jpa.open-in-view"),
  FOREIGN_TRANSACTION("its transaction is not on PostgreSQL's driver, or has failed"),
  ROLLED_BACK("a transaction was rolled back while it ran"),
  VALUE(
      "it would not come back from JSON as it is. Return the declared class itself, with no cycle"
          + " or lazy association, or define a ValueCodecs bean");

  final String explanation;

  Obstacle(String explanation) {
    this.explanation = explanation;
  }
}
