// What the skills that run a classifier share: choosing it, and keeping other languages from it.
import { availableParallelism } from 'node:os';
import { once } from '../../definitions/once.js';
import type { BatchRunner, ModelChoices, SkillResult } from '../../definitions/skill.js';
import { type Classifier, type ClassifierTask, openClassifier } from '../../models/classify/classifier.js';
import type { SkillServices } from '../services.js';
import { noOutput, textRunner } from './common.js';
import { Coverage, type ForeignSpan } from './language/coverage.js';
import { blankOut } from './spans.js';

export interface DefaultModel {
  task: ClassifierTask;
  id: string;
  /** As its card lists them, so that `check` knows without a download. */
  languages: string[];
}

/** A text that the model may read. */
export interface Reading {
  model: Classifier;
  text: string;
  language: string;
  /** The passages that it must not read, and the text with spaces in their place. */
  foreign: ForeignSpan[];
  readable: string;
}

export interface ModelSkill {
  defaultModel: DefaultModel;
  defaultLanguageCode: string;
  /** Look for other languages even in a record that states its own. */
  distrustsLanguageCode?: boolean;
  /** Ends the warning about passages in other languages. */
  foreignPassagesAre: string;
  /** All that decides a result, besides the model. */
  identity: unknown;
  /** What the model turns out to lack, once its labels are known. */
  warningsAbout?(model: Classifier): string[];
  analyse(reading: Reading): Promise<SkillResult['outputs']>;
}

export function chosenModel({ task, id }: DefaultModel, choices: ModelChoices): string {
  return choices.modelFor(task.role, id) ?? id;
}

export function adviseOnLanguage(model: DefaultModel, language: string, choices: ModelChoices): string[] {
  const coverage = new Coverage(model.languages);
  if (chosenModel(model, choices) !== model.id || coverage.has(language)) return [];
  return [`Text in the default language, "${language}", gets no output. ${limitOf(model.id, coverage, model.task)}`];
}

function limitOf(name: string, coverage: Coverage, { role }: ClassifierTask): string {
  return `The model ${name} covers ${coverage}; --model ${role}=TARGET chooses another.`;
}

export function modelRunner(skill: ModelSkill, services: SkillServices): BatchRunner {
  const { task } = skill.defaultModel;
  const handle = openClassifier(chosenModel(skill.defaultModel, services), task, services.models, services.signal);
  const load = once(async () => {
    const model = await handle.load();
    return { model, coverage: new Coverage(model.languages) };
  });

  async function analyse(text: string, stated: string | undefined): Promise<SkillResult> {
    const { model, coverage } = await load();
    const limit = limitOf(model.name, coverage, task);
    const language = stated || skill.defaultLanguageCode;
    if (!coverage.has(language)) return noOutput(`Text in "${language}" gets no output. ${limit}`);

    const foreign = stated && !skill.distrustsLanguageCode ? [] : await coverage.foreignSpans(text);
    const readable = blankOut(text, foreign);
    const others = [...new Set(foreign.map((span) => span.language))].sort().join(' and ');
    if (others && lettersIn(readable) * 2 < lettersIn(text))
      return noOutput(`Text in ${others} gets no output. ${limit}`);
    return {
      outputs: await skill.analyse({ model, text, language, foreign, readable }),
      warnings: [
        ...(skill.warningsAbout?.(model) ?? []),
        ...(others ? [`Passages in ${others} are ${skill.foreignPassagesAre}. ${limit}`] : []),
      ],
    };
  }

  return {
    ...textRunner(
      (text, { languageCode }) => analyse(text, languageCode as string | undefined),
      4 * availableParallelism(),
    ),
    identity: [skill.identity, handle.identity],
    close: handle.close,
  };
}

function lettersIn(text: string): number {
  return text.replace(/\P{L}+/gu, '').length;
}
