AC_INIT([bprof], [1.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([libbmon/bmon_format.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

dnl BPROF_MISSING(what, Debian package): remembered, so that one run names all that is missing.
AC_DEFUN([BPROF_MISSING], [missing="$missing
  $1 (Debian package $2)"])
AC_DEFUN([BPROF_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [BPROF_MISSING([$2], [$3])])])

AC_ARG_ENABLE([runtime-only],
  [AS_HELP_STRING([--enable-runtime-only], [build libbmon alone, as for a cross target])])
AM_CONDITIONAL([BUILD_COMMAND], [test "$enable_runtime_only" != yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_VAR([SANITIZE_CFLAGS], [sanitizer flags for bprof and its unit tests, but not libbmon])
AC_ARG_VAR([PYTHON], [a Python with pytest, for the end-to-end tests])

m4_include([libbmon/checks.m4])

AS_IF([test "$enable_runtime_only" != yes], [
  BPROF_NEED([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev])
  BPROF_NEED([LIBDW], [libdw libelf], [libdw-dev])
  BPROF_NEED([ZLIB], [zlib], [zlib1g-dev])
  BPROF_NEED([PROTOBUF], [libprotobuf-c], [libprotobuf-c-dev])
  BPROF_NEED([JANSSON], [jansson], [libjansson-dev])
  BPROF_NEED([HTTPD], [libmicrohttpd], [libmicrohttpd-dev])
  AC_CHECK_PROGS([PROTOC_C], [protoc-c])
  AS_IF([test -z "$PROTOC_C"], [BPROF_MISSING([protoc-c], [protobuf-c-compiler])])
  AC_CHECK_LIB([iberty], [cplus_demangle], [:], [BPROF_MISSING([libiberty], [libiberty-dev])])
  AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [:], [BPROF_MISSING([Zydis 4], [libzydis-dev])])
  PKG_CHECK_MODULES([CAPSTONE], [capstone >= 4 capstone < 6],
    [AC_DEFINE([HAVE_CAPSTONE], [1], [Define to decode aarch64 code with Capstone.])],
    [AC_MSG_NOTICE([aarch64 code will not be decoded without Capstone (Debian package libcapstone-dev)])])
  PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
    [AC_MSG_WARN([make check needs Check (Debian package check)])])
  AC_CACHE_CHECK([for a Python with pytest], [ac_cv_path_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
      [$ac_path_PYTHON -c 'import pytest, xdist' 2>/dev/null &&
         ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
      [AC_MSG_WARN([make check needs pytest (Debian package python3-pytest-xdist)])
       ac_cv_path_PYTHON=python3],
      [/usr/bin$PATH_SEPARATOR$PATH])])
  PYTHON=$ac_cv_path_PYTHON
])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([install what is missing:$missing])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
