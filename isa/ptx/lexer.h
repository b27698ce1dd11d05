// PTX text as a stream of tokens.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::isa::ptx {

struct Token {
  enum class Kind : uint8_t {
    kEnd,
    kWord,       ///< A name or an opcode, with any dotted suffixes.
    kDirective,  ///< A dot and one word.
    kNumber,
    kString,  ///< `text` keeps the quotes.
    kPunctuation,
  };
  Kind kind = Kind::kEnd;
  std::string_view text;
  uint32_t line = 1;
};

class Lexer {
 public:
  Lexer(std::string_view file_name, std::string_view text);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  Token next();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` describes the token for the message.
  std::string_view expect(Token::Kind kind, std::string_view what);

  [[noreturn]] void fail(std::string_view problem) const { fail_at(token_.line, problem); }
  [[noreturn]] void fail_at(uint32_t line, std::string_view problem) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;
  /// Refuses input that is nested more than kMaxNesting deep.
  void check_depth(size_t depth) const;

 private:
  [[nodiscard]] char char_at(size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  void skip_blanks();
  void skip_word();
  void skip_number();
  void skip_string();
  Token::Kind skip_token();

  std::string_view file_name_;
  std::string_view text_;
  size_t at_ = 0;
  uint32_t line_ = 1;
  Token token_;
};

}  // namespace heddle::isa::ptx
