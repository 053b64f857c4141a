int unused(int value) {
  return value + 1;
}
