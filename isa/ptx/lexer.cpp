#include "isa/ptx/lexer.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/machine/program.h"
#include "isa/ptx/syntax.h"

namespace heddle::isa::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_word(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool continues_word(char c) { return starts_word(c) || is_digit(c); }

}  // namespace

Lexer::Lexer(std::string_view file_name, std::string_view text) : file_name_(file_name), text_(text) {
  if (text_.size() > kMaxTextBytes) fail(fmt::format("the text is longer than the limit of {} bytes", kMaxTextBytes));
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  while (text_.ends_with('\0')) text_.remove_suffix(1);  // Fat binaries pad their entries.
  next();
}

Token Lexer::next() {
  const Token taken = token_;
  skip_blanks();
  const size_t start = at_;
  token_.line = line_;
  token_.kind = skip_token();
  token_.text = text_.substr(start, at_ - start);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return next().text;
}

void Lexer::fail_at(uint32_t line, std::string_view problem) const {
  throw Error(fmt::format("{}:{}: malformed PTX: {}", file_name_, line, problem));
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::kEnd)) fail(fmt::format("expected {} before the end of the file", what));
  fail(fmt::format("expected {}, found '{}'", what, token_.text.substr(0, 80)));
}

void Lexer::check_depth(size_t depth) const {
  if (depth > kMaxNesting) fail(fmt::format("nested deeper than the limit of {}", kMaxNesting));
}

void Lexer::skip_blanks() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == '\n') {
      ++line_;
      ++at_;
    } else if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
      ++at_;
    } else if (c == '#' || (c == '/' && char_at(at_ + 1) == '/')) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (c == '/' && char_at(at_ + 1) == '*') {
      const size_t end = text_.find("*/", at_ + 2);
      if (end == std::string_view::npos) fail_at(line_, "a comment is never closed");
      line_ += static_cast<uint32_t>(std::ranges::count(text_.substr(at_, end - at_), '\n'));
      at_ = end + 2;
    } else {
      return;
    }
  }
}

void Lexer::skip_word() {
  do {
    const bool qualified = char_at(at_) == ':';  // As in `.L1::evict_last`.
    at_ += qualified ? 2 : 1;
  } while (continues_word(char_at(at_)) || (char_at(at_) == ':' && char_at(at_ + 1) == ':'));
}

void Lexer::skip_number() {
  const bool decimal = text_[at_] != '0' || std::string_view("xXfFdDbB").find(char_at(at_ + 1)) == std::string::npos;
  for (++at_;; ++at_) {
    const char c = char_at(at_);
    const bool exponent_sign = (c == '+' || c == '-') && (text_[at_ - 1] | ' ') == 'e';
    if (!continues_word(c) && !(decimal && (c == '.' || exponent_sign))) return;
  }
}

void Lexer::skip_string() {
  for (++at_; char_at(at_) != '"'; at_ += char_at(at_) == '\\' ? 2 : 1) {
    if (at_ >= text_.size() || text_[at_] == '\n') fail("a string is never closed");
  }
  ++at_;
}

Token::Kind Lexer::skip_token() {
  if (at_ >= text_.size()) return Token::Kind::kEnd;
  const char c = text_[at_];
  const char following = char_at(at_ + 1);
  if (starts_word(c) || (c == '%' && continues_word(following))) {
    do {
      skip_word();
    } while (char_at(at_) == '.' && continues_word(char_at(at_ + 1)));
    return Token::Kind::kWord;
  }
  if (is_digit(c) || (c == '.' && is_digit(following))) {
    skip_number();
    return Token::Kind::kNumber;
  }
  if (c == '.' && starts_word(following)) {
    skip_word();
    return Token::Kind::kDirective;
  }
  if (c == '"') {
    skip_string();
    return Token::Kind::kString;
  }
  if (std::string_view(",;:()[]{}<>+-*/%!~&|^=?@").find(c) == std::string_view::npos) {
    fail(fmt::format("unexpected byte {:#04x}", static_cast<unsigned char>(c)));
  }
  const bool doubled = c == following && (c == '<' || c == '>' || c == '&' || c == '|' || c == '=');
  at_ += doubled || (following == '=' && (c == '<' || c == '>' || c == '!')) ? 2 : 1;
  return Token::Kind::kPunctuation;
}

}  // namespace heddle::isa::ptx
