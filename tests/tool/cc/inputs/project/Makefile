CFLAGS = -O2 -g -MD -fPIC -fexceptions
CXXFLAGS = -O2 -g -MD

search: main.o libcount.so
	$(CXX) main.o -L. -lcount -Wl,-rpath,'$$ORIGIN' -pthread -o $@

libcount.so: count.o
	$(CC) -shared $^ -o $@

-include main.d count.d
