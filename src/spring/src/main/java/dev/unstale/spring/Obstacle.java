package dev.unstale.spring;

/** Why a method's result was not cached. */
enum Obstacle {
  WRITTEN("its transaction has written"),
  OLD_SNAPSHOT("its transaction holds an older snapshot. Call it first, or under READ COMMITTED"),
  PERSISTENCE_CONTEXT(
      "the JPA persistence context held entities that differ from their rows, or too many to"
          + " compare"),
  NESTED(
      "it was called by another cached method, which must not be given an older value. If it does"
          + " not come from the database, set nested-hits for this cache"),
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
