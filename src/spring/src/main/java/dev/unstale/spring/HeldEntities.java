package dev.unstale.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hibernate.CacheMode;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.exception.SQLGrammarException;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.CollectionType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * The entities in one Hibernate session. Nothing tells which of them a method uses, so all are read
 * again after its lease is taken. If they equal their rows, they are as good as newly loaded.
 */
final class HeldEntities {

  /** What one session may spend on this in all, where reading one row costs 1. */
  private static final int BUDGET = 2_000;

  private static final int QUERY_COST = 20;
  private static final String UNDEFINED_TABLE = "42P01";
  private static final String SPENT = "dev.unstale.spent";

  /** An entity that only receives the results of native queries may have no table. */
  private static final Set<String> WITHOUT_TABLE = ConcurrentHashMap.newKeySet();

  private final SessionImplementor session;
  private final SessionFactoryImplementor factory;
  private final PersistenceContext context;
  private int spent;

  private HeldEntities(SessionImplementor session) {
    this.session = session;
    this.factory = session.getFactory();
    this.context = session.getPersistenceContextInternal();
  }

  static boolean areCurrent(Object entityManager) {
    return ask(entityManager, HeldEntities::equalDatabase);
  }

  static boolean areClean(Object entityManager) {
    return ask(entityManager, HeldEntities::haveNoChanges);
  }

  /** False when in doubt, which only leaves a result uncached. */
  private static boolean ask(Object entityManager, Predicate<HeldEntities> question) {
    try {
      return entityManager instanceof SessionImplementor session
          && question.test(new HeldEntities(session));
    } catch (RuntimeException | LinkageError cannotTell) {
      return false;
    }
  }

  private boolean equalDatabase() {
    int count = context.getNumberOfManagedEntities();
    if (count == 0) {
      return true;
    }
    spent = (int) session.getProperties().getOrDefault(SPENT, 0);
    if (!afford(count)) {
      return false;
    }
    // A copy's @PostLoad may call a cached method, whose miss must not start this over.
    session.setProperty(SPENT, BUDGET);
    try {
      return haveNoChanges() && session.doReturningWork(this::compareWithoutTrace);
    } finally {
      session.setProperty(SPENT, spent);
    }
  }

  /** Hibernate 6's own {@code isDirty} cascades, and runs the application's callbacks. */
  private boolean haveNoChanges() {
    List<PersistentCollection<?>> collections = new ArrayList<>();
    context.forEachCollectionEntry((collection, entry) -> collections.add(collection), false);
    return collections.stream().noneMatch(PersistentCollection::isDirty)
        && Arrays.stream(context.reentrantSafeEntityEntries())
            .allMatch(held -> isClean(held.getKey(), held.getValue()));
  }

  private boolean isClean(Object entity, EntityEntry entry) {
    if (entry.getStatus() != Status.MANAGED) {
      return entry.getStatus() == Status.READ_ONLY;
    }
    EntityPersister type = entry.getPersister();
    return entry.isExistsInDatabase()
        && type.findDirty(type.getValues(entity), entry.getLoadedState(), entity, session) == null;
  }

  /** Neither starts a transaction that would outlast it, nor spoils one by failing. */
  private boolean compareWithoutTrace(Connection connection) throws SQLException {
    Savepoint savepoint = BoundConnection.isIdle(connection) ? null : savepoint(connection);
    // Hibernate 6 and 7 agree only on the public interface's builder.
    SessionFactory sessions = factory;
    try (Session fresh = sessions.withOptions().connection(connection).openSession()) {
      fresh.setCacheMode(CacheMode.IGNORE);
      fresh.setDefaultReadOnly(true);
      return Arrays.stream(context.reentrantSafeEntityEntries())
          .collect(Collectors.groupingBy(held -> held.getValue().getPersister()))
          .entrySet()
          .stream()
          .allMatch(some -> equalRows(some.getKey(), some.getValue(), fresh));
    } finally {
      if (savepoint != null) {
        connection.rollback(savepoint);
        connection.releaseSavepoint(savepoint);
      } else if (!connection.getAutoCommit()) {
        connection.rollback();
      }
    }
  }

  private static @Nullable Savepoint savepoint(Connection connection) throws SQLException {
    return connection.getAutoCommit() ? null : connection.setSavepoint();
  }

  private boolean equalRows(
      EntityPersister type, List<Map.Entry<Object, EntityEntry>> held, Session fresh) {
    String name = type.getEntityName();
    if (WITHOUT_TABLE.contains(name) || !afford(QUERY_COST)) {
      return false;
    }
    List<Object> rows;
    try {
      rows =
          fresh
              .byMultipleIds(name)
              .multiLoad(held.stream().map(each -> each.getValue().getId()).toList());
    } catch (SQLGrammarException e) {
      if (UNDEFINED_TABLE.equals(e.getSQLState())) {
        WITHOUT_TABLE.add(name);
      }
      return false;
    }
    for (int i = 0; i < held.size(); i++) {
      Object row = Hibernate.unproxy(rows.get(i));
      if (row == null
          || !equal(
              type.getPropertyTypes(), type.getValues(held.get(i).getKey()), type.getValues(row))) {
        return false;
      }
    }
    return true;
  }

  private boolean equal(Type[] types, Object[] held, Object[] stored) {
    return IntStream.range(0, types.length).allMatch(i -> equal(types[i], held[i], stored[i]));
  }

  /** Associated entities are compared by id. If they are loaded, they have their own turn. */
  private boolean equal(Type type, @Nullable Object held, @Nullable Object stored) {
    if (held == null || stored == null) {
      return held == null && stored == null;
    }
    if (type instanceof CollectionType collection) {
      return !Hibernate.isInitialized(held)
          || equalElements(collection.getElementType(factory), held, stored);
    }
    if (type instanceof CompositeType parts) {
      return equal(
          parts.getSubtypes(), parts.getPropertyValues(held), parts.getPropertyValues(stored));
    }
    return type.isEqual(held, stored, factory);
  }

  private boolean equalElements(Type element, Object held, Object stored) {
    if (held instanceof Map<?, ?> map && stored instanceof Map<?, ?> other) {
      return afford(QUERY_COST + map.size())
          && map.keySet().equals(other.keySet())
          && map.keySet().stream().allMatch(key -> equal(element, map.get(key), other.get(key)));
    }
    if (!(held instanceof Collection<?> elements) || !afford(QUERY_COST + elements.size())) {
      return false;
    }
    List<Object> unmatched = new ArrayList<>((Collection<?>) stored);
    for (Object each : elements) {
      int candidates = held instanceof Set ? unmatched.size() : Math.min(1, unmatched.size());
      int match = 0;
      while (match < candidates && !equal(element, each, unmatched.get(match))) {
        match++;
      }
      if (match == candidates) {
        return false;
      }
      unmatched.remove(match);
    }
    return unmatched.isEmpty();
  }

  private boolean afford(int cost) {
    spent += cost;
    return spent <= BUDGET;
  }
}
