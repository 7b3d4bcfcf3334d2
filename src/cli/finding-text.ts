import { type Finding, placeOf } from '../definitions/pipeline.js';
import { plain, shortPath, styled } from './terminal.js';

export function describeFinding(finding: Finding): string {
  const { severity, file, path, message } = finding;
  const label = styled(severity === 'error' ? 'red' : 'yellow', `${severity}:`);
  return `${placeOf({ ...finding, file: shortPath(file) })}: ${label} ${plain(message)} ${styled('dim', plain(path && `(${path})`))}`.trimEnd();
}

/** `errors` and `warnings` have the form that they have in a job's report. */
export function summaryOf(findings: readonly Finding[]): object {
  const listed = (severity: Finding['severity']): object[] =>
    findings
      .filter((finding) => finding.severity === severity)
      .map((finding) => ({ id: placeOf(finding), ...finding }));
  const errors = listed('error');
  return { status: errors.length > 0 ? 'failed' : 'succeeded', errors, warnings: listed('warning') };
}

/** For definitions that a command refused. */
export function reportFindings(findings: readonly Finding[], asJson: boolean): void {
  if (asJson) process.stdout.write(`${JSON.stringify(summaryOf(findings))}\n`);
  console.error(
    [...findings.map(describeFinding), 'The definitions were refused, and nothing has changed.'].join('\n'),
  );
}
