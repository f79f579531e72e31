package dev.unstale.spring;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.proxy.HibernateProxy;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * The JPA persistence contexts of this thread. One answers a find or a query with the entity that
 * it holds already, however old or changed that is. Only Hibernate's can be looked into.
 */
final class PersistenceContexts {
  private static final boolean HAS_JPA =
      isPresent("jakarta.persistence.EntityManager")
          && isPresent("org.springframework.orm.jpa.EntityManagerHolder");
  private static final boolean HAS_HIBERNATE = isPresent("org.hibernate.Session");

  private PersistenceContexts() {}

  /** Whether all that they hold is as the database has it now. */
  static boolean areCurrent() {
    return !HAS_JPA
        || Jpa.bound().stream().allMatch(each -> HAS_HIBERNATE && HeldEntities.areCurrent(each));
  }

  static boolean holdEntities() {
    return HAS_JPA && HAS_HIBERNATE && Jpa.bound().stream().anyMatch(Hibernate::holdsEntities);
  }

  /** The connection to this data source that one of them keeps between transactions, if any. */
  static @Nullable Connection heldConnection(DataSource source) {
    if (HAS_JPA && HAS_HIBERNATE) {
      for (Object context : Jpa.bound(factory -> Jpa.uses(factory, source))) {
        Connection held = Hibernate.heldConnection(context);
        if (held != null) {
          return held;
        }
      }
    }
    return null;
  }

  static boolean haveChanges() {
    return HAS_JPA
        && !Jpa.bound().stream().allMatch(each -> HAS_HIBERNATE && HeldEntities.areClean(each));
  }

  /** Whether an object only stands for data that is still in the database. */
  static boolean isStandIn(Object value) {
    return HAS_HIBERNATE && Hibernate.isStandIn(value);
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, PersistenceContexts.class.getClassLoader());
  }

  /** Loaded only if JPA is there. */
  private static final class Jpa {
    static boolean uses(Object factory, DataSource source) {
      return factory instanceof EntityManagerFactoryInfo info
          && source.equals(info.getDataSource());
    }

    static List<Object> bound() {
      return bound(factory -> true);
    }

    static List<Object> bound(Predicate<Object> ofFactory) {
      List<Object> contexts = new ArrayList<>(0);
      TransactionSynchronizationManager.getResourceMap()
          .forEach(
              (factory, resource) -> {
                if (resource instanceof EntityManagerHolder holder
                    && holder.getEntityManager().isOpen()
                    && ofFactory.test(factory)) {
                  contexts.add(holder.getEntityManager().getDelegate());
                }
              });
      return contexts;
    }
  }

  /** Loaded only if Hibernate is there. */
  private static final class Hibernate {
    static boolean holdsEntities(Object context) {
      return context instanceof SessionImplementor session
          && session.getPersistenceContextInternal().getNumberOfManagedEntities() > 0;
    }

    static @Nullable Connection heldConnection(Object context) {
      if (!(context instanceof SessionImplementor session)) {
        return null;
      }
      var link = session.getJdbcCoordinator().getLogicalConnection();
      return link.isPhysicallyConnected() ? link.getPhysicalConnection() : null;
    }

    static boolean isStandIn(Object value) {
      return value instanceof HibernateProxy
          || (value instanceof PersistentCollection<?> lazy && !lazy.wasInitialized());
    }
  }
}
