// Builds, prints and parses a document: nearly all of its time is inside templates.
#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>

using nlohmann::json;

static json make_document() {
  json items = json::array();
  for (int i = 0; i < 2000; i++)
    items.push_back({{"id", i}, {"name", std::to_string(i)}, {"tags", {i, i / 2.0}}}); // BUILD
  return items;
}

int main(int argc, char **argv) try {
  size_t total = 0;
  for (long round = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 50; round > 0; round--) {
    json document = make_document();
    std::string text = document.dump(); // DUMP
    total += json::parse(text).size();  // PARSE
  }
  std::printf("%zu\n", total);
} catch (...) {
  return 1;
}
