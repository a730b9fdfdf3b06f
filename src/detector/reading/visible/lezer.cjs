// Sets the Markdown parser up at its first use. An import would do so at the start of every program, even in a bundle.
exports.loadLezer = () => require('@lezer/markdown');
