dnl What libbmon needs from the machine.
AS_CASE([$host_cpu], [x86_64 | aarch64], [],
  [AC_MSG_ERROR([libbmon supports x86-64 and aarch64, not $host_cpu])])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [BPROF_MISSING([objcopy], [binutils])])
AC_CHECK_FUNC([_dl_find_object], [], [BPROF_MISSING([glibc 2.35 or later], [libc6-dev])])

dnl Asked of the compiler, since a cross build seldom has a pkg-config of its own.
AC_CHECK_HEADER([libunwind.h], [], [BPROF_MISSING([libunwind.h], [libunwind-dev])])

dnl libunwind's archives go inside the runtime of static programs.
AC_MSG_CHECKING([for the static libunwind])
UNWIND_ARCHIVES=
for name in libunwind-$host_cpu.a libunwind.a liblzma.a; do
  archive=`$CC $LDFLAGS -print-file-name=$name`
  AS_IF([test -f "$archive"], [UNWIND_ARCHIVES="$UNWIND_ARCHIVES $archive"],
    [test $name != liblzma.a], [BPROF_MISSING([$name], [libunwind-dev])])
done
AC_MSG_RESULT([$UNWIND_ARCHIVES])
AC_SUBST([UNWIND_ARCHIVES])
