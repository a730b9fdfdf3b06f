// Tells emoji from the letters that are drawn like them.

/** Letters in brackets, circles and boxes, as the inside of a character class. A few of them are emoji too. */
export const ENCLOSED = String.raw`\u249c-\u24e9\u{1f110}-\u{1f129}\u{1f130}-\u{1f169}\u{1f170}-\u{1f189}`;

const PICTURE = String.raw`\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\u{e0020}-\u{e007f}]{0,12}`;
/** One emoji, with its skin tone and all that is joined to it. */
export const EMOJI = String.raw`(?![${ENCLOSED}\p{L}])${PICTURE}(?:\u200d${PICTURE}){0,8}`;

/** The letters of which two make a flag. People part them with an invisible character, so that they stay letters. */
export const FLAG_LETTERS = String.raw`\p{RI}(?:\p{Cf}{0,2}\p{RI}){0,997}`;
const FLAG_A = 0x1f1e6;

// biome-ignore lint/complexity/useRegexLiterals: the compiler's target has no literal with the v flag.
const REAL_FLAGS = new RegExp(String.raw`^(?:\p{RGI_Emoji_Flag_Sequence}\p{Cf}*)+$`, 'v');

export const areRealFlags = (letters: string): boolean => REAL_FLAGS.test(letters);

/** Whether two lower-case letters are the code of a country or territory. */
export const isRegion = (code: string): boolean =>
  areRealFlags(String.fromCodePoint(...Array.from(code, (letter) => FLAG_A + letter.charCodeAt(0) - 97)));

/** From a to z. There is none for x. */
const SMALL_CAPITALS = 'ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ';
const ANY_ENCLOSED = new RegExp(String.raw`[${ENCLOSED}\p{RI}${SMALL_CAPITALS.replace('x', '')}]`, 'gu');
/** Where each of the alphabets starts, the last first. */
const ALPHABETS = [FLAG_A, 0x1f170, 0x1f150, 0x1f130, 0x1f110, 0x24d0, 0x24b6, 0x249c];

/** Enclosed letters, small capitals and the letters of flags, as plain lower-case ones. */
export const unbox = (text: string): string =>
  text.replace(ANY_ENCLOSED, (letter) => {
    const code = letter.codePointAt(0) as number;
    const small = SMALL_CAPITALS.indexOf(letter);
    const index = small >= 0 ? small : code - (ALPHABETS.find((first) => first <= code) as number);
    return index < 26 ? String.fromCharCode(97 + index) : letter;
  });
