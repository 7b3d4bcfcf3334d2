// Which models take a text from one language to another. Languages are spelt as `languageKey` has them.
import { GristmillError } from '../../definitions/errors.js';
import type { ModelChoices } from '../../definitions/skill.js';
import { readManifest } from '../../models/local/build-layout.js';
import { type TaskModel, taskModel } from '../../models/local/task-model.js';
import { RESERVE_MODEL, TRANSLATION_MODELS } from '../../models/translate/defaults.js';
import { pairOf } from '../../models/translate/languages.js';
import { TRANSLATION_TASK, type TranslatorManifest } from '../../models/translate/task.js';
import type { SkillServices } from '../services.js';

const { role } = TRANSLATION_TASK;

interface Choice {
  target: string;
  /** A model named for all `pairs` is asked which it covers. Any other is taken to cover this one. */
  namedFor: 'pair' | 'pairs' | 'default';
}

/** One model's part of a translation. */
export interface Leg {
  from: string;
  to: string;
  build: string;
}

export interface Route {
  /** Empty if no model covers the languages. */
  legs: Leg[];
  warnings: string[];
}

function choiceFor(pair: string, choices: ModelChoices): Choice | undefined {
  const standard = TRANSLATION_MODELS.get(pair);
  const general = choices.modelFor(role);
  const particular = choices.modelFor(`${role}:${pair}`, ...(standard ? [standard] : []));
  if (particular && particular !== general) return { target: particular, namedFor: 'pair' };
  if (general) return { target: general, namedFor: 'pairs' };
  return standard ? { target: standard, namedFor: 'default' } : undefined;
}

/** The steps to try: straight, and else by way of English, though not just to change a language's script. */
function waysBetween(from: string, to: string): [from: string, to: string][][] {
  const straight: [string, string][] = [[from, to]];
  const [source, target] = [from, to].map((key) => key.split('-')[0]);
  return source === 'en' || target === 'en' || source === target
    ? [straight]
    : [
        straight,
        [
          [from, 'en'],
          ['en', to],
        ],
      ];
}

/** False if it is plain, with no download, that no model covers the languages. */
export function mayTranslate(from: string, to: string, choices: ModelChoices): boolean {
  return from === to || waysBetween(from, to).some((way) => way.every((step) => choiceFor(pairOf(...step), choices)));
}

export function uncovered(from: string, to: string): string {
  return `No model translates "${from}" into "${to}", so such text gets no output. --model ${role}:${pairOf(from, to)}=TARGET names one.`;
}

export class Routes {
  private readonly models = new Map<string, TaskModel>();
  private readonly found = new Map<string, Promise<Route>>();

  constructor(private readonly services: SkillServices) {}

  /** All that decides the routes between these languages. It downloads nothing. */
  identity(sources: readonly string[], targets: readonly string[]): unknown {
    const steps = sources.flatMap((from) => targets.flatMap((to) => (from === to ? [] : waysBetween(from, to).flat())));
    const chosen = [...new Set(steps.map((step) => pairOf(...step)))].flatMap((pair) => {
      const choice = choiceFor(pair, this.services);
      if (!choice) return [];
      return choice.namedFor === 'pairs'
        ? [this.model(choice.target).identity]
        : [pair + this.model(choice.target).identity];
    });
    return [...new Set(chosen), this.model(this.reserve()).identity];
  }

  /** Gets the route's models ready. */
  between(from: string, to: string): Promise<Route> {
    const pair = pairOf(from, to);
    const route = this.found.get(pair) ?? this.find(from, to);
    this.found.set(pair, route);
    return route;
  }

  private async find(from: string, to: string): Promise<Route> {
    const warnings: string[] = [];
    for (const way of waysBetween(from, to)) {
      if (!way.every((step) => choiceFor(pairOf(...step), this.services))) continue;
      const legs: Leg[] = [];
      for (const step of way) {
        const build = await this.buildFor(pairOf(...step), warnings);
        if (!build) break;
        legs.push({ from: step[0], to: step[1], build });
      }
      if (legs.length === way.length) return { legs, warnings };
    }
    return { legs: [], warnings: [...warnings, uncovered(from, to)] };
  }

  private async buildFor(pair: string, warnings: string[]): Promise<string | undefined> {
    const { target, namedFor } = choiceFor(pair, this.services) as Choice;
    if (namedFor === 'pairs') return this.buildCovering(pair, target);
    try {
      return await this.model(target).ready();
    } catch (error) {
      if (namedFor !== 'default' || !(error instanceof GristmillError && error.code === 'notFound')) throw error;
      const reserve = this.reserve();
      const build = await this.buildCovering(pair, reserve);
      const outcome = build ? `the weaker ${reserve} took its place` : `${reserve} does not cover ${pair}`;
      warnings.push(`The hub refused the model ${target}, and ${outcome}.`);
      return build;
    }
  }

  private async buildCovering(pair: string, target: string): Promise<string | undefined> {
    const build = await this.model(target).ready();
    return readManifest<TranslatorManifest>(build).pairs.includes(pair) ? build : undefined;
  }

  private reserve(): string {
    return this.services.modelFor(RESERVE_MODEL) ?? RESERVE_MODEL;
  }

  private model(target: string): TaskModel {
    const { models, signal } = this.services;
    const model = this.models.get(target) ?? taskModel(target, TRANSLATION_TASK, models, signal);
    this.models.set(target, model);
    return model;
  }
}
