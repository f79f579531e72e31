package dev.unstale.spring;

import java.util.ArrayList;
import java.util.List;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.proxy.HibernateProxy;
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
    static List<Object> bound() {
      List<Object> contexts = new ArrayList<>(0);
      for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
        if (resource instanceof EntityManagerHolder holder && holder.getEntityManager().isOpen()) {
          contexts.add(holder.getEntityManager().getDelegate());
        }
      }
      return contexts;
    }
  }

  /** Loaded only if Hibernate is there. */
  private static final class Hibernate {
    static boolean isStandIn(Object value) {
      return value instanceof HibernateProxy
          || (value instanceof PersistentCollection<?> lazy && !lazy.wasInitialized());
    }
  }
}
