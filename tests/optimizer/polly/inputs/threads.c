// Loops without dependences that store what is different in each thread.
#include <pthread.h>
#include <stdio.h>

enum { N = 100 };
__thread int own, table[N][N];
int *addresses[N][N];
pthread_t owners[N][N];

#define EACH for (int i = 0; i < N; i++) for (int j = 0; j < N; j++)

__attribute__((noinline)) void fill_table(void) { EACH table[i][j] = i + j; }
__attribute__((noinline)) void store_addresses(void) { EACH addresses[i][j] = &own; }
__attribute__((noinline)) void store_owners(void) { EACH owners[i][j] = pthread_self(); }

int main(void) {
    fill_table();
    store_addresses();
    store_owners();
    int wrong = 0;
    EACH wrong += table[i][j] != i + j || addresses[i][j] != &own || owners[i][j] != pthread_self();
    printf("%d wrong\n", wrong);
}
