const ignored = new Set(require('./ignored.json'));

/** Each word of a text with how often it occurs, the most frequent first. */
exports.rank = text => {
  const counts = new Map();
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    if (!ignored.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
};
