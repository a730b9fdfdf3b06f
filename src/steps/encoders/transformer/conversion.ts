// The Python command that a message offers for a model whose files cannot be read.
import type { FileAccess } from '../../../backends/backend.js';

/** Python makes a tokenizer from any of these. Without one, it makes a tokenizer that knows no word. */
const VOCABULARIES = [
  'tokenizer.json',
  'vocab.txt',
  'vocab.json',
  'spiece.model',
  'sentencepiece.bpe.model',
  'spm.model',
  'tokenizer.model',
];
/** A piece with a capital in BERT's vocab.txt, or BERT's normalizer in a tokenizer.json when it keeps them. */
const CASED = /^[A-Z]\r?$|"lowercase":\s*false/m;

/** A name as it must stand in a command that a message offers. */
export function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** One command that rewrites a model with safetensors weights and a tokenizer.json. `loader` is the Python class. */
export async function conversionHint(access: FileAccess, model: string, loader = 'AutoModel'): Promise<string> {
  // The hint is worth giving even when the hub no longer answers.
  const read = (file: string): Promise<string | undefined> =>
    access.modelFile(model, file).then(
      (bytes) => bytes && new TextDecoder().decode(bytes),
      () => '',
    );
  let vocabulary: string | undefined;
  for (const file of VOCABULARIES) vocabulary ??= await read(file);
  // Python takes BERT's vocabulary for uncased where no config says otherwise, as with SpanBERT.
  const stated = (await read('tokenizer_config.json'))?.includes('"do_lower_case"');
  const cased = !stated && (vocabulary ? CASED.test(vocabulary) : /-cased[^/]*$/.test(model));
  const first =
    vocabulary === undefined ? ', once you have added its vocabulary (such as vocab.txt), which is missing too' : '';
  return (
    `Convert it with Python${first}, then use the folder "converted":\n  python -c "import sys, transformers as t; ` +
    `t.${loader}.from_pretrained(sys.argv[1]).save_pretrained('converted'); ` +
    `t.AutoTokenizer.from_pretrained(sys.argv[1]${cased ? ', do_lower_case=False' : ''}).save_pretrained('converted')" ${shellWord(model)}`
  );
}
