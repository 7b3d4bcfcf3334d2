import type { Reading } from './format.js';
import { writeHtml } from './formats/html.js';

/** A message, whichever format held it. */
export interface Mail {
  subject?: string;
  from?: string;
  to?: string;
  cc?: string;
  date?: string;
  text?: string;
  html?: string;
  attachments: {
    name: string;
    /** Shown in the body, as a signature's logo is. */
    isPicture: boolean;
    load(): Uint8Array;
  }[];
}

export function formatAddress(name: string | undefined, address: string | undefined): string {
  return name && address && name !== address ? `${name} <${address}>` : name || address || '';
}

export async function writeMail(mail: Mail, { out, embed }: Reading): Promise<void> {
  const { subject, from, to, cc } = mail;
  const date = mail.date ? new Date(mail.date) : undefined;
  out.describe({ title: subject, subject, author: from, creation_date: date });
  out.describe({ message_from: from, message_to: to, message_cc: cc });
  out.heading(1, subject ?? '');
  for (const [label, value] of Object.entries({ From: from, To: to, Cc: cc, Date: date?.toJSON() })) {
    if (value) out.item(`${label}: ${value}`);
  }
  out.endGroup();
  // The plain alternative is often only a notice to view the message elsewhere.
  if (mail.html) out.describe(writeHtml(mail.html, out));
  else out.paragraph(mail.text ?? '');
  for (const { isPicture, load } of mail.attachments) if (isPicture) out.picture(load);
  for (const { name, isPicture, load } of mail.attachments) if (!isPicture) await embed(name, load);
}
