// Letters whose mark Unicode does not count as an accent, and others with two spellings.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ", "’": "'" };

// Text without its letter case and accents.
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{Mn}/gu, "");
  return bare.replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

// A test of whether folded text has every word that was typed, in any order. With `wholeNumbers`, 8 is not in 18.
function matcher(typed, wholeNumbers = false) {
  const has = (text, word) =>
    wholeNumbers && /^\d+$/.test(word) ? new RegExp(`(?<!\\d)0*${word}(?!\\d)`).test(text) : text.includes(word);
  const words = folded(typed).split(/\s+/);
  return (text) => words.every((word) => has(text, word));
}
