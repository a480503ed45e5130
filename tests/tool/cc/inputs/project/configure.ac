AC_INIT([search], [1])
AC_PROG_CC

AC_DEFUN([PROBE], [
    AC_MSG_CHECKING([$1])
    saved=$CFLAGS CFLAGS="$CFLAGS $2"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([$3], [$4])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    CFLAGS=$saved
])
PROBE([good assembly], [], [], [__asm__("nop");])
PROBE([bad assembly], [], [], [__asm__("nosuchop");])
PROBE([a forbidden call], [], [__attribute__((error("no"))) int rand(void);], [return rand();])
PROBE([a missing function], [], [void nowhere(void);], [nowhere();])
PROBE([stack protection], [-fstack-protector-strong])
PROBE([link-time optimization], [-flto])
PROBE([zeroed registers], [-fzero-call-used-regs=all], [void f(void) {}])
PROBE([an unused flag], [-Werror -finline-limit=5])

AC_CONFIG_FILES([config.mk])
AC_OUTPUT
