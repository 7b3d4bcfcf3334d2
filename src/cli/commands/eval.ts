import type { Command } from 'commander';
import type { EvaluateOptions } from '../../library/evaluation.js';
import type { Evaluation } from '../../search/evaluation/evaluate.js';
import { addCommand, type CommonOptions, modeOption, positiveNumber, print, withGristmill } from '../command.js';
import { count, table } from '../terminal.js';

export function addEval(program: Command): void {
  addCommand(program, 'eval', 'score an index against relevance judgements')
    .requiredOption('--queries <file>', 'JSON Lines of {id, text}, or two columns')
    .requiredOption('--qrels <file>', 'columns of query id, document id (a file name) and score')
    .option('--top <n>', 'where the measures are cut (default: 10)', positiveNumber)
    .addOption(modeOption('score this mode alone'))
    .action((options: CommonOptions & EvaluateOptions) =>
      withGristmill(options, async (mill) => print(options, await mill.evaluate(options), describeEvaluation)),
    );
}

function describeEvaluation({ queries, top, modes, warnings }: Evaluation): string[] {
  const rows = Object.entries(modes).map(([mode, { ndcg, recall, mrr }]) => [
    mode,
    ...[ndcg, recall, mrr].map((value) => value.toFixed(3)),
  ]);
  return [
    ...table([['mode', `nDCG@${top}`, `recall@${top}`, `MRR@${top}`], ...rows]),
    `Over ${count(queries, 'question')}.`,
    ...warnings,
  ];
}
