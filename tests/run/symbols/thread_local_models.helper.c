__thread int elsewhere = 1;
extern __thread int general;

int *address_of_general(void) { return &general; }
