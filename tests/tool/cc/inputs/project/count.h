#ifdef __cplusplus
extern "C"
#endif
/* Calls `visit` with the numbers from 1 up, and returns how often this thread has done so before. */
int count(int limit, void (*visit)(int));
