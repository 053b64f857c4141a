dnl What libbmon needs from the machine.
AS_CASE([$host_cpu], [x86_64 | aarch64], [],
  [AC_MSG_ERROR([libbmon supports x86-64 and aarch64, not $host_cpu])])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [BPROF_MISSING([objcopy], [binutils])])
AC_CHECK_FUNC([_dl_find_object], [], [BPROF_MISSING([glibc 2.35 or later], [libc6-dev])])

AC_CHECK_TOOL([READELF], [readelf])
AS_IF([test -z "$READELF"], [BPROF_MISSING([readelf], [binutils])])

dnl ./bootstrap unpacks the packages that it must not install, in a folder for each processor.
AC_ARG_VAR([UNPACKED], [where ./bootstrap has unpacked packages (default: SRCDIR/build/unpacked)])
: "${UNPACKED:=`cd "$srcdir" && pwd`/build/unpacked}"
unpacked=$UNPACKED/$host_cpu/usr
AS_IF([test -f "$unpacked/lib/$host_cpu-linux-gnu/libunwind-$host_cpu.so"],
  [UNWIND_CPPFLAGS="-isystem $unpacked/include/$host_cpu-linux-gnu -isystem $unpacked/include"
   unwind_ldflags="-L$unpacked/lib/$host_cpu-linux-gnu"])
AC_SUBST([UNWIND_CPPFLAGS])

dnl The compiler is asked, since a cross build seldom has a pkg-config of its own. The shared
dnl library serves static programs too, so no archive of libunwind or liblzma is needed.
AC_MSG_CHECKING([for the libunwind to embed in the dynamic and static runtimes])
UNWIND_LIBRARY=`$CC $LDFLAGS $unwind_ldflags -shared -nostdlib -o conftest.so -Wl,--trace \
  -lunwind-$host_cpu 2>&AS_MESSAGE_LOG_FD | grep -m 1 "/libunwind-$host_cpu\.so$"`
rm -f conftest.so
AC_MSG_RESULT([${UNWIND_LIBRARY:-none}])
AC_SUBST([UNWIND_LIBRARY])
saved_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $UNWIND_CPPFLAGS"
AC_CHECK_DECL([unw_reg_states_iterate], [], [UNWIND_LIBRARY=], [#include <libunwind.h>])
CPPFLAGS=$saved_cppflags
AS_IF([test -z "$UNWIND_LIBRARY"], [BPROF_MISSING([libunwind-$host_cpu.so and its header], [libunwind-dev])])
