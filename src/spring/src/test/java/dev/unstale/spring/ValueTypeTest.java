package dev.unstale.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;

class ValueTypeTest {
  static class Animal {
    String name = "Rex";
    Animal friend;
  }

  static class Dog extends Animal {
    int tricks = 3;
  }

  record Box<T>(T content) {}

  record Point(int x, BigDecimal y, LocalDate day) {}

  record Untyped(Object content) {}

  static class Repository<T> {
    public List<? extends T> all() {
      return List.of();
    }
  }

  static class Points extends Repository<Point> {}

  private static final Point POINT = new Point(1, new BigDecimal("2.50"), LocalDate.EPOCH);

  @Test
  void whatComesBackAsItIsHasJson() {
    assertThat(type(Animal.class).encode(new Animal())).asString().contains("Rex");
    assertThat(type(byte[].class).encode(new byte[] {1})).isNotNull();
    assertThat(type(Point[].class).encode(new Point[] {POINT})).isNotNull();
    assertThat(type(Box.class, Point.class).encode(new Box<>(POINT))).isNotNull();
    Set<Integer> roomy = new HashSet<>(1024);
    roomy.addAll(List.of(1, 16, 33));
    assertThat(type(HashSet.class, Integer.class).encode(roomy)).isNotNull();
    assertThat(type(Map.class, String.class, Point.class).encode(Map.of("a", POINT, "b", POINT)))
        .isNotNull();
  }

  @Test
  void whatWouldComeBackAsSomethingElseHasNone() {
    Animal withDog = new Animal();
    withDog.friend = new Dog();
    Animal narcissist = new Animal();
    narcissist.friend = narcissist;
    SortedSet<Integer> descending = new TreeSet<>(Comparator.reverseOrder());
    descending.addAll(List.of(1, 2));

    assertThat(type(Animal.class).encode(new Dog())).isNull();
    assertThat(type(Animal.class).encode(withDog)).isNull();
    assertThat(type(Animal.class).encode(narcissist)).isNull();
    assertThat(type(Untyped.class).encode(new Untyped(1))).isNull();
    assertThat(type(SortedSet.class, Integer.class).encode(descending)).isNull();
    assertThat(type(Runnable.class).encode(new Thread())).isNull();
    assertThat(type(Thread.class).encode(new Thread())).isNull();
  }

  @Test
  void aTypeVariableIsWhatTheBeansClassMakesIt() throws NoSuchMethodException {
    ResolvableType declared =
        ResolvableType.forMethodReturnType(Repository.class.getMethod("all"), Points.class);
    ValueType type = new ValueType(declared, any -> null);
    assertThat(type.decode(type.encode(List.of(POINT)))).isEqualTo(List.of(POINT));
    assertThat(type.digest).isEqualTo(type(List.class, Point.class).digest);
    assertThat(type.digest).isNotEqualTo(type(List.class, Animal.class).digest);
  }

  @Test
  void onlyWhatIsImmutableThroughoutIsShared() {
    assertThat(type(Point.class).immutable).isTrue();
    assertThat(type(Box.class, Point.class).immutable).isTrue();
    assertThat(type(Box.class, Animal.class).immutable).isFalse();
    assertThat(type(List.class, Point.class).immutable).isFalse();
  }

  private static ValueType type(Class<?> raw, Class<?>... arguments) {
    return new ValueType(
        arguments.length == 0
            ? ResolvableType.forClass(raw)
            : ResolvableType.forClassWithGenerics(raw, arguments),
        any -> null);
  }
}
