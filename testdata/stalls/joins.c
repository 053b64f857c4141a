/* Never run: tests make up samples at these labels. In each function a store that is skipped or not
 * ends at a join, and in the second a slow comparison leads there too. */
void store_or_not(void) {
  __asm__("inc %eax; before_store: inc %eax; jz 1f");
  __asm__("addl $1, (%rdi)"); /* lone store */
  __asm__("store_join: ret"); /* lone join */
  __asm__("1: xor %eax, %eax; jmp store_join");
}

void store_or_load(void) {
  __asm__("inc %eax; before_load: inc %eax; jz 1f");
  __asm__("addl $1, (%rdi)");
  __asm__("load_join: ret"); /* shared join */
  __asm__("1: cmpl $0, (%rsi); jz load_join");
}

int main(void) {
  return 0;
}
