# Swaps the three free tokens of `make -j4` for letters, compiles, and prints the letters in their new order.
AUTH = $(patsubst --jobserver-auth=%,%,$(filter --jobserver-auth=%,$(MAKEFLAGS)))
COMMA = ,
PIPE = $(if $(filter fifo:%,$(AUTH)),$(AUTH:fifo:%=%),/dev/fd/$(firstword $(subst $(COMMA), ,$(AUTH))))

watched:
	+@head -c3 < $(PIPE) > tokens && printf abc > $(PIPE)
	+@llc-cc -c many.ll -w -mllvm -j$(THREADS)
	+@head -c3 < $(PIPE) && cat tokens > $(PIPE)

plain:
	@llc-cc -c many.ll -w -mllvm -j$(THREADS)
