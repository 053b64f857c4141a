/* Counts the words in a long text. One line here is far slower than it looks. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_SIZE = 300000, SHUFFLES = 60 };

static void make_text(char *text) {
  unsigned state = 1;
  for (int round = 0; round < SHUFFLES; round++)
    for (int i = 0; i < TEXT_SIZE; i++) {
      state = state * 1103515245 + 12345;
      text[i] = (state >> 16) % 6 ? 'a' + (state >> 20) % 26 : ' ';
    }
}

static int count_words(char *text) {
  int words = 0;
  for (size_t i = 0; i < strlen(text); i++)
    if (text[i] != ' ' && (i == 0 || text[i - 1] == ' ')) {
      text[i] = toupper(text[i]);
      words++;
    }
  return words;
}

int main(void) {
  static char text[TEXT_SIZE + 1];
  make_text(text);
  printf("%d words\n", count_words(text));
  return EXIT_SUCCESS;
}
