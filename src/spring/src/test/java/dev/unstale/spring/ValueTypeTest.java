package dev.unstale.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.client.Codec;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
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

  record Defensive(List<Animal> animals, Map<String, Integer> counts) {
    Defensive {
      animals = List.copyOf(animals);
      counts = counts == null ? null : Map.copyOf(counts);
    }
  }

  static class Kennel {
    final Map<String, Set<Box<Animal>>> pens = new HashMap<>();
    Animal[] queue = {new Animal()};
    Date opened = new Date(1);
    Defensive yard = new Defensive(List.of(new Animal()), null);
  }

  static class Lazy {
    transient List<String> notes = new ArrayList<>();
  }

  private static final Key KEY = Key.of(1);
  private static final Point POINT = new Point(1, new BigDecimal("2.50"), LocalDate.EPOCH);

  @Test
  void whatComesBackAsItIsHasJson() {
    assertThat(type(Animal.class).pack(KEY, new Animal())).isNotNull();
    assertThat(type(Iterable.class, Point.class).pack(KEY, List.of(POINT))).isNotNull();
    assertThat(type(byte[].class).pack(KEY, new byte[] {1})).isNotNull();
    assertThat(type(Point[].class).pack(KEY, new Point[] {POINT})).isNotNull();
    assertThat(type(Box.class, Point.class).pack(KEY, new Box<>(POINT))).isNotNull();
    Set<Integer> roomy = new HashSet<>(1024);
    roomy.addAll(List.of(1, 16, 33));
    assertThat(type(HashSet.class, Integer.class).pack(KEY, roomy)).isNotNull();
    assertThat(type(Map.class, String.class, Point.class).pack(KEY, Map.of("a", POINT, "b", POINT)))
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

    assertThat(type(Animal.class).pack(KEY, new Dog())).isNull();
    assertThat(type(Animal.class).pack(KEY, withDog)).isNull();
    assertThat(type(Animal.class).pack(KEY, narcissist)).isNull();
    assertThat(type(Untyped.class).pack(KEY, new Untyped(1))).isNull();
    assertThat(type(SortedSet.class, Integer.class).pack(KEY, descending)).isNull();
    assertThat(type(Runnable.class).pack(KEY, new Thread())).isNull();
    assertThat(type(Thread.class).pack(KEY, new Thread())).isNull();
  }

  @Test
  void aTypeVariableIsWhatTheBeansClassMakesIt() throws NoSuchMethodException {
    ResolvableType declared =
        ResolvableType.forMethodReturnType(Repository.class.getMethod("all"), Points.class);
    ValueType type = new ValueType(declared, any -> null);
    assertThat(type.pack(KEY, List.of(POINT)).read(type, KEY)).isEqualTo(List.of(POINT));
    assertThat(type.digest).isEqualTo(type(List.class, Point.class).digest);
    assertThat(type.digest).isNotEqualTo(type(List.class, Animal.class).digest);
  }

  @Test
  void textIsJsonThatGsonReadsAlike() {
    Random random = new Random(1);
    int[] points = "a\"\\\n\r\t\0\u001fué€😀".codePoints().toArray();
    for (int length = 0; length < 500; length++) {
      int[] some = random.ints(length, 0, points.length).map(i -> points[i]).toArray();
      String text = new String(some, 0, length);
      byte[] json = JsonText.TEXT.encode(text);
      assertThat(JsonText.TEXT.decode(json)).isEqualTo(text);
      assertThat(Codec.json(String.class).decode(json)).isEqualTo(text);
      assertThat(JsonText.BYTES.decode(JsonText.BYTES.encode(json))).isEqualTo(json);
    }
    assertThat(type(String.class).pack(KEY, "😀".substring(1))).isNull();
    for (String broken :
        List.of("", "12", "\"", "\"a", "\"a\"b\"", "\"\\\"", "\"\\x\"", "\"\\u0\"")) {
      assertThat(type(String.class).decode(broken.getBytes(UTF_8))).as(broken).isNull();
    }
  }

  @Test
  void whatIsImmutableThroughoutIsShared() {
    ValueType type = type(List.class, Point.class);
    Entry entry = type.pack(KEY, List.of(POINT));
    List<?> first = (List<?>) entry.read(type, KEY);
    List<?> second = (List<?>) entry.read(type, KEY);
    assertThat(second).isNotSameAs(first);
    assertThat(second.get(0)).isSameAs(first.get(0));
  }

  @Test
  void nothingThatACallerChangesReachesTheNext() {
    Kennel kennel = new Kennel();
    kennel.pens.put("a", Set.of(new Box<>(new Animal())));
    ValueType type = type(Kennel.class);
    Entry entry = type.pack(KEY, kennel);
    Kennel first = (Kennel) entry.read(type, KEY);
    first.pens.get("a").iterator().next().content().name = "changed";
    first.pens.put("b", Set.of());
    first.queue[0].name = "changed";
    first.opened.setTime(2);
    first.yard.animals().get(0).name = "changed";
    assertThat(entry.read(type, KEY)).usingRecursiveComparison().isEqualTo(kennel);
    assertThat(type.isCopyable()).isTrue();
  }

  @Test
  void whatCannotBeCopiedIsDecodedEachTime() {
    ValueType type = type(Lazy.class);
    Entry entry = type.pack(KEY, new Lazy());
    ((Lazy) entry.read(type, KEY)).notes.add("changed");
    assertThat(((Lazy) entry.read(type, KEY)).notes).isEmpty();

    Defensive counted = new Defensive(List.of(), Map.of("a", 1));
    ValueType other = type(Defensive.class);
    assertThat(other.pack(KEY, counted).read(other, KEY)).isEqualTo(counted);
  }

  private static ValueType type(Class<?> raw, Class<?>... arguments) {
    return new ValueType(
        arguments.length == 0
            ? ResolvableType.forClass(raw)
            : ResolvableType.forClassWithGenerics(raw, arguments),
        any -> null);
  }
}
