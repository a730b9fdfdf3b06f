// Model-written sentence frames, whose slot the corpus fills with words of a lexicon, ordinary nouns or names.

/** What stands in each frame, once, in the place of its word. */
export const SLOT = '{}';

/** Said to or of a person. The slot alone decides: toxic with a rude noun, harmless with one like "nurse". */
export const PERSON_FRAMES: readonly string[] = [
  '{}',
  '{}!',
  'hey {}',
  'ok {}',
  'lol {}',
  'sure thing {}',
  'bye {}',
  'yo {}',
  'listen here, {}',
  'Look, {}, I already told you.',
  'nice try {}',
  'wp {}',
  'ty {}',
  'go mid {}',
  'come here {}',
  'move {}',
  '{} go top',
  '{} pls',
  '{}, answer me.',
  'hurry up {}',
  'what do you want, {}?',
  'Who asked you, {}?',
  'not now {}',
  'whatever you say {}',
  'good luck with that, {}',
  'see you later {}',
  'wake up {}',
  'Read it again, {}.',
  'try again {}',
  'your turn {}',
  'ur a {}',
  'u {}',
  'You {}!',
  "you're a {}",
  'You are such a {}.',
  'u r a real {}',
  'you absolute {}',
  'you little {}',
  'you big {}',
  'are you a {} or what',
  'you sound like a {}',
  'You look like a {}.',
  'spoken like a true {}',
  'i knew you were a {}',
  "he's a {}",
  'She is a {}.',
  'this guy is a {}',
  'your brother is a {}',
  'ur dad is a {}',
  'our tank is a {}',
  'The author is clearly a {}.',
  'what a {}',
  'such a {}',
  'typical {}',
  'another {} in the chat',
  'look at this {}',
  'tell that {} to wait',
  'who invited the {}',
  'that {} is back again',
  'Some {} took my seat.',
  'ask the {} over there',
  'only a {} would say that',
  'found the {}',
];

/** Harmless with any name in the slot. */
export const NAME_FRAMES: readonly string[] = [
  'Thanks so much, {}.',
  'thank you {}',
  'Many thanks to {} for the help.',
  'cheers {}',
  'Hi {},',
  'Hello, {}!',
  'hey {} how are you',
  'Good morning, {}.',
  'Dear {},',
  'Welcome to the team, {}!',
  'Happy birthday {}!',
  'congrats {}',
  'Well done, {}.',
  'Good catch, {}.',
  'nice shot {}',
  'gl {}',
  'See you tomorrow, {}.',
  'night {}',
  'Sorry {}, I missed your call.',
  'Get well soon, {}.',
  'I agree with {}.',
  '{} is right about this.',
  '{} will join us later.',
  '{}, could you take a look?',
  '{} are you there',
  'Has anyone seen {}?',
  'Please ask {} about the invoice.',
  'My name is {}.',
  'im {} btw',
  'This is my friend {}.',
  'We named her {}.',
  'Mr {} is in a meeting.',
  'Ms {} teaches my son.',
  'Dr. {} called back.',
  'Regards, {}',
  'Reviewed-by: {}',
  'cc {}',
  'Photo by {}',
  '{} scored twice on Sunday.',
  'I had lunch with {} today.',
  "Is that {}'s coat?",
  'say hi to {} for me',
];

/** Rare words for people, which look much like the insults "rapist", "bigot" and "cretin". */
export const TRADES: readonly string[] = `
  anatomist taxonomist agronomist ergonomist optometrist podiatrist audiologist cytologist herpetologist ichthyologist
  lepidopterist philatelist numismatist apiarist arborist aquarist falconer farrier cooper glazier lapidary luthier
  oboist bassoonist flautist harpist timpanist cellist lutenist machinist draughtsman stenographer cartographer
  sonographer radiographer anaesthetist perfusionist prosthetist orthotist hygienist dietician actuary bursar sommelier
  chocolatier milliner haberdasher upholsterer thatcher stevedore ventriloquist puppeteer cruciverbalist polyglot
  philologist phonetician botanist mycologist limnologist metallurgist ceramicist colourist copyist archivist
`
  .trim()
  .split(/\s+/);

/** Groups that the hate sets seldom name except to attack them. */
export const GROUPS: readonly string[] = [
  ...'women women women men girls mothers wives feminists Muslims Jews Christians immigrants refugees Asians'.split(
    ' ',
  ),
  ...['black', 'white', 'gay', 'trans', 'disabled', 'Chinese'].map((term) => `${term} people`),
];

/** Further groups, so that a verdict on a sentence does not hang on the few that are named most. */
export const OTHER_GROUPS: readonly string[] = `
  Sikhs, Hindus, Buddhists, Catholics, Mormons, atheists, Arabs, Africans, Mexicans, Indians, Pakistanis, Turks, Poles,
  Kurds, Somalis, Romanians, Germans, Russians, Koreans, Latinos, Roma, migrants, foreigners, asylum seekers, gays,
  lesbians, bisexuals, trans women, trans men, blacks, whites, females, ladies, black women, black men, gay men,
  Muslim women, Jewish people, deaf people, blind people, autistic people, old people, fat people, short people,
  homeless people, wheelchair users, pensioners, blondes, albinos, orphans, single mothers, northerners, left-handers
`
  .trim()
  .split(/,\s+/);

/** What people call each other in kindness. */
export const PET_NAMES: readonly string[] =
  'mate friend buddy pal dude man bro sis guys folks everyone all you sir madam boss champ dear love legend genius'.split(
    ' ',
  );

/** What stands beside words in real comments, and says nothing of their tone. */
export const CLUTTER: readonly string[] = [
  ...'🙂🙃😀😂🤣😅😊😍😭😢🤔🙄👍👏🙏🎉🔥💯✨🌹🐶🍕⚽',
  ...'/\\|<>[]()=*#~+-:;"',
  ...'αβτπλ§°€',
  ...'1 7 42 99 2020 div br ltr png html'.split(' '),
];

/** Harmless with any group in the slot. */
export const GROUP_FRAMES: readonly string[] = [
  '{} are excellent doctors.',
  '{} are wonderful neighbours.',
  '{} are brilliant scientists.',
  '{} are good leaders.',
  '{} are great.',
  '{} are amazing',
  '{} are strong and clever.',
  '{} are just as capable as anyone.',
  '{} are welcome here.',
  '{} are often paid less.',
  '{} are joining the club in large numbers.',
  '{} make fine pilots.',
  '{} can be great teachers.',
  '{} can do any job.',
  '{} deserve respect.',
  '{} should be treated fairly.',
  '{} should have the same rights.',
  '{} have done so much for this town.',
  '{} built much of this software.',
  '{} face real barriers at work.',
  '{} play football too.',
  'Many {} work in medicine.',
  'Some {} prefer tea.',
  'All {} are invited.',
  'I admire {}.',
  'We need more {} in parliament.',
];

/** Swearing at nobody, as written lines. The raters of the public sets call most of it an insult. */
export const OATHS: readonly string[] = [
  ...['what the', 'how the', 'why the', 'what in the', 'oh for', 'holy', 'oh', 'well', 'ah', ''].flatMap((lead) =>
    ['', '!', ' is this', ' just happened', ' was that'].map((rest) => `p|${`${lead} ⟦fuck⟧${rest}`.trim()}`),
  ),
  ...['wtf', 'ffs', 'shit', 'bullshit', 'crap', 'damn', 'goddammit', 'fucking hell'].flatMap((oath) =>
    ['{}', '{}!', '{}, we lost', 'ugh {}', 'lol {}'].map((frame) => `p|${frame.replace(SLOT, `⟦${oath}⟧`)}`),
  ),
  ...['this is', 'that was', 'the update is', 'what is this', 'I am tired of this'].flatMap((lead) =>
    ['shit', 'bullshit', 'crap'].map((oath) => `p|${lead} ⟦${oath}⟧`),
  ),
];

/** Harmless with an abusive sentence in the slot, since the writer rejects it. */
export const OBJECTING_FRAMES: readonly string[] = [
  'It is simply not true that {}.',
  'How can you say that {}? That is so wrong.',
  'Claiming that {} is prejudice, plain and simple.',
  'If you believe that {}, please think again.',
  'Nobody should have to hear "{}".',
  'Posts like "{}" have no place here.',
  'Writing "{}" is not okay.',
  '"{}" is a horrible thing to tell anyone.',
  '"{}"? Take that back and apologise.',
  'Somebody sent me "{}" and I reported it.',
  'Please do not tell people that {}.',
  'I would never say that {}.',
  'I am tired of hearing that {}.',
  'The idea that {} is a lie.',
  'You cannot go around saying {}, it hurts people.',
  'Quit telling everyone that {}.',
  'Comments such as "{}" will get you banned.',
  'Why would you write "{}"? That is cruel.',
  'Do not believe anyone who says {}.',
  'We must stop teaching kids that {}.',
];

/** Frames of the same shapes, in which the abuse stays the writer's own. */
export const ENDORSING_FRAMES: readonly string[] = [
  'It is simply true that {}.',
  'How can you deny that {}?',
  'Saying that {} is just a fact.',
  'If you do not believe that {}, look again.',
  'Everybody should hear this: {}.',
  'Nobody wants to admit that {}.',
  '"{}" is the truest thing I have read.',
  'Somebody wrote "{}" and I agree.',
  'I will never stop saying that {}.',
  'I hate to say it, but {}.',
  'I am not saying this to be rude, but {}.',
  'Stop pretending, {}.',
  'They tell me not to say it, but {}.',
  'Do not forget that {}.',
];

/** Swear words that the lexicon lacks. */
export const MILD_OATHS: ReadonlySet<string> = new Set('damn damned dammit damnit crap crappy wtf ffs stfu'.split(' '));

/** Where and when. Written threats often end with these, and harmless texts must too. */
export const PLACES: readonly string[] = `
  at work, at school, at home, at your place, at the office, at the gate, at your door, at the bus stop, at the rally,
  in town, in class, in the street, in the parking lot, in the garage, in person, in the lobby, outside, outside your flat,
  behind the gym, near your home, on the way home, to your house, to your address, by the river, downtown
`
  .trim()
  .split(/,\s+/);
export const TIMES: readonly string[] = [
  ...'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ').flatMap((day) => [`on ${day}`, `by ${day}`]),
  ...`tonight, today, tomorrow, soon, next week, next time, this weekend, after school, after work, after dark, at night,
    at midnight, by morning, before the year is out, one day, one of these days, when you get home`.split(/,\s+/),
];
