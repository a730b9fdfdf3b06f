// Writes the corpus's list of people's names. Run `npm install --no-save @faker-js/faker@10.6.0` first.
import { writeFileSync } from 'node:fs';
import { allLocales } from '@faker-js/faker';

const LOCALES = 'en en_IN en_NG en_GH en_ZA yo_NG es_MX pt_BR fr fr_SN de it nl pl tr id_ID vi sv'.split(' ');

/** Given names, and as many surnames, of each locale. */
const count = (locale) => (locale === 'en' ? 700 : 110);

const names = LOCALES.flatMap((locale) =>
  ['first_name', 'last_name'].flatMap((kind) => {
    const all = [...new Set(Object.values(allLocales[locale].person?.[kind] ?? {}).flat())];
    const words = all.filter((name) => /^\p{Lu}\p{Ll}{2,}$/u.test(name)).sort();
    const step = Math.ceil(words.length / count(locale));
    return words.filter((_, i) => i % step === 0);
  }),
);
writeFileSync('src/detector/training/corpus/names.json', `${JSON.stringify([...new Set(names)].sort())}\n`);
