import { beforeEach, expect, test } from 'vitest';
import { analyse, isolateModels } from './support.js';
import { writeTinyTagger } from './tiny-classifier.js';

beforeEach(isolateModels);

const OUTPUTS = ['piiEntities', 'maskedText'];
const FRENCH = 'Nous avons rencontré Amélie hier soir et elle nous a donné toutes les clés de la maison.';

async function mask(inputs, parameters = {}) {
  const models = { entities: await writeTinyTagger() };
  return analyse('PIIDetectionSkill', OUTPUTS, { maskingMode: 'replace', ...parameters }, inputs, { models });
}

test('lists and masks each kind of personal data', async () => {
  const cases = [
    ['Person', 'I met ', 'John Smith', '.'],
    ['Person', 'Ask Dr. ', 'Okonkwo', ' about it.'],
    ['Organization', 'She left ', 'Contoso', '.'],
    ['Email', 'Write to ', "o'neil+x@example.co.uk", '.'],
    ['PhoneNumber', 'Ring ', '020 7946 0958', '.'],
    ['CreditCardNumber', 'Paid with ', '4111 1111 1111 1111', ' and left.'],
    ['CreditCardNumber', 'Paid with ', '3782–822463–10005', '.'],
    ['InternationalBankingAccountNumber', 'Send it to ', 'gb82 west 1234 5698 7654 32', ' then.'],
    ['USSocialSecurityNumber', 'It is ', '859-98-0987', '.'],
    ['USSocialSecurityNumber', 'SSN: ', '859980987', ''],
    ['ABARoutingNumber', 'The routing number is ', '111000025', '.'],
    ['SWIFTCode', 'The SWIFT code is ', 'DEUTDEFF', '.'],
    ['IdentificationNumber', 'Her passport is ', 'X12345', '.'],
    ['IdentificationNumber', 'It was ', 'QQ 12 34 56 C', '.'],
    ['Secret', 'Server=db;Password=', 'hunter2!', ';'],
    ['Address', 'She lives at ', '12 Oak Lane Apt. 4, Leeds LS1 4AP', '.'],
    ['DateTime', 'Born on ', '4 July 1976', '.'],
    ['Age', 'She is ', '42 years old', '.'],
  ];
  const { results } = await mask(cases.map(([, ...parts]) => parts.join('')));
  expect(results).toMatchObject(
    cases.map(([type, before, text, after]) => ({
      piiEntities: [{ type, text, offset: before.length, length: text.length }],
      maskedText: before + '*'.repeat(text.length) + after,
    })),
  );
});

test('leaves ordinary text alone', async () => {
  const text = 'The 12 rooms cost $1,250,000.50 in all, or 3.14159265 times more. See section 4.2.';
  expect((await mask([text])).results).toEqual([{ piiEntities: [], maskedText: text }]);
});

test('a card beside another number, or with a wrong check digit, is still masked', async () => {
  const { results } = await mask(['No. 7 4111 1111 1111 1111 0429', 'It is 4111 1111 1111 1112.']);
  for (const { maskedText } of results) expect(maskedText).not.toContain('1');
  expect(results.map(({ piiEntities }) => piiEntities[0].type)).toEqual(['CreditCardNumber', 'IdentificationNumber']);
});

test('an address that no pattern knows is masked by the signs around it', async () => {
  const address = '5049 Harjukuja 54\nSavonlinna, 57100';
  const { results } = await mask([`She lives at ${address} now.`, 'Find 12 Kuja, 75001 Paris.']);
  expect(results[0].maskedText).toBe(`She lives at ${'*'.repeat(address.length)} now.`);
  expect(results[1].maskedText).not.toMatch(/Kuja|Paris|\d/);
});

test('a person found once is masked everywhere, far into a long text too', async () => {
  const filler = `It was so.${' '.repeat(500)}`.repeat(110);
  const [{ maskedText }] = (await mask([`Mr Okonkwo came. ${filler}Okonkwo left.`], { maskingCharacter: '#' })).results;
  expect(maskedText).toBe(`Mr ####### came. ${filler}####### left.`);
});

test('text that the model cannot read never comes out unmasked', async () => {
  const english =
    'We waited for them at the station until the last train had gone, and then we walked home through the rain.';
  const { results, warnings } = await mask([
    FRENCH,
    { text: FRENCH, languageCode: 'en' },
    { text: 'Amélie', languageCode: 'fr' },
    `${english} ${FRENCH}`,
    'The guest was 田中太郎.',
  ]);
  expect(results.map(({ maskedText }) => maskedText)).toEqual([
    undefined,
    undefined,
    undefined,
    `${english} ${'*'.repeat(FRENCH.length)}`,
    'The guest was ****.',
  ]);
  expect(warnings).toContain('Text in "fr" gets no output');
  expect(warnings).toContain('Passages in "fr" are masked whole');
});

test('prose in a language that the detector lacks is not taken for English', async () => {
  const swahili =
    'Jana tulikutana na Amina sokoni na alitupa funguo zote za nyumba yake mpya kabla ya kuondoka kwenda kuwatembelea wazazi wake kijijini.';
  const { results, warnings } = await mask([swahili]);
  expect(results).toEqual([{}]);
  expect(warnings).toContain('gets no output');
});

test('categories without names need no model and work in any language', async () => {
  const parameters = { maskingMode: 'replace', piiCategories: ['email', 'ESDNI'] };
  const { results, warnings } = await analyse('PIIDetectionSkill', OUTPUTS, parameters, [
    { text: 'Ana, a@example.es, 12345678Z', languageCode: 'es' },
  ]);
  expect(results[0].maskedText).toBe('Ana, ************, *********');
  expect(warnings).toContain('cannot tell ESDNI');
  await expect(mask(['a'], { piiCategories: ['Persons'] })).rejects.toThrow(/"Persons" is not a category/);
});

test('minimumPrecision, domain and maskingMode', async () => {
  const maskedWith = async (parameters: object) =>
    (await mask(['a@example.com 12345678 pwd=abc'], parameters)).results[0].maskedText;
  expect(await maskedWith({ minimumPrecision: 0.6 })).toBe('************* 12345678 pwd=***');
  expect(await maskedWith({ domain: 'phi' })).toBe('************* ******** pwd=abc');
  expect(await maskedWith({ maskingMode: 'none' })).toBeUndefined();
});
