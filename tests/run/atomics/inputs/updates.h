// Every update and compare-exchange, in each width and ordering, does what plain code does, and loses nothing in a race.
#include <pthread.h>
#include <stdio.h>

static int failures;
static volatile long source[] = {0, 1, -1, 127, -128, 0x8000, 0x7fffffff, -0x123456789abcdef};

#define UPDATE(type, name, order, expected) \
  { \
    struct { type before, value, after; } memory = {1, old, 1}; \
    failures += __atomic_##name(&memory.value, operand, order) != old || memory.value != (type)(expected); \
    failures += memory.before != 1 || memory.after != 1; \
  }

#define EXCHANGE(type, order, failure) \
  { \
    type memory = old, guess = operand; \
    failures += __atomic_compare_exchange_n(&memory, &guess, 42, 0, order, failure) != (old == operand); \
    failures += guess != old || memory != (old == operand ? 42 : old); \
  }

#define CHECK(type) \
  for (int index = 0; index < 64; index++) { \
    type old = source[index / 8], operand = source[index % 8]; \
    UPDATE(type, exchange_n, __ATOMIC_ACQUIRE, operand) \
    UPDATE(type, fetch_add, __ATOMIC_RELAXED, (unsigned long)old + operand) \
    UPDATE(type, fetch_sub, __ATOMIC_RELEASE, (unsigned long)old - operand) \
    UPDATE(type, fetch_and, __ATOMIC_SEQ_CST, old & operand) \
    UPDATE(type, fetch_or, __ATOMIC_ACQ_REL, old | operand) \
    UPDATE(type, fetch_xor, __ATOMIC_ACQUIRE, old ^ operand) \
    UPDATE(type, fetch_nand, __ATOMIC_RELEASE, ~(old & operand)) \
    UPDATE(type, fetch_min, __ATOMIC_RELAXED, old < operand ? old : operand) \
    UPDATE(type, fetch_max, __ATOMIC_SEQ_CST, old > operand ? old : operand) \
    EXCHANGE(type, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE) \
  }

static unsigned short count;
static unsigned __int128 wide;

static void *race(void *unused) {
  for (int index = 0; index < 10000; index++) {
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    __sync_fetch_and_add(&wide, ((unsigned __int128)1 << 64) + 1);
  }
  return unused;
}

int main(void) {
  CHECK(signed char) CHECK(unsigned char) CHECK(short) CHECK(unsigned) CHECK(long)
  failures += __sync_bool_compare_and_swap(&wide, (unsigned __int128)1 << 64, 5);
  pthread_t threads[4];
  for (int index = 0; index < 4; index++) pthread_create(&threads[index], 0, race, 0);
  for (int index = 0; index < 4; index++) pthread_join(threads[index], 0);
  printf("%d %d %d %d\n", failures, count, (int)(wide >> 64), (int)wide);
}
