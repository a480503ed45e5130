break walk
run
print *start
print depth
break program.c:11
continue
continue
print calls
backtrace
up
print product
up
print step
