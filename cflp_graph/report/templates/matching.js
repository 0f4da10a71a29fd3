// Letters whose mark Unicode does not count as an accent, and others with two spellings.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ", "’": "'" };

// Text without its letter case and accents.
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{Mn}/gu, "");
  return bare.replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

// A test of whether folded text has every word that was typed, in any order.
function matcher(typed) {
  const words = folded(typed).split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}
