import { createRequire } from 'node:module';
import type msgreader from '@kenjiuno/msgreader';
import type { FieldsData } from '@kenjiuno/msgreader';
import iconv from 'iconv-lite';
import { encodingOfCodepage } from '../containers/compound-file.js';
import type { Reading } from '../format.js';
import { formatAddress, writeMail } from '../mail.js';

// Node and test runners disagree on what importing its default export means.
const MsgReader: typeof msgreader.default = createRequire(import.meta.url)('@kenjiuno/msgreader').default;

export async function read(reading: Reading): Promise<void> {
  const { bytes } = reading.file;
  let reader = open(bytes);
  let fields = reader.getFileData();
  if (fields.error) throw new Error(fields.error);
  // A message in the older, non-Unicode form names its code page among the fields that need it.
  const codepage = fields.messageCodepage ?? fields.internetCodepage;
  reader = open(bytes, encodingOfCodepage(codepage === 65001 ? undefined : codepage));
  fields = reader.getFileData();

  const html = fields.html && iconv.decode(Buffer.from(fields.html), encodingOfCodepage(fields.internetCodepage));
  const text = fields.body?.trim() ? fields.body : undefined;
  if (!text && !html && !fields.bodyHtml && fields.compressedRtf) {
    reading.out.warn('the body of the message is stored only as compressed RTF, which is not read');
  }
  await writeMail(
    {
      subject: fields.subject,
      from: formatAddress(fields.senderName, fields.senderSmtpAddress ?? fields.senderEmail),
      to: recipients(fields, 'to'),
      cc: recipients(fields, 'cc'),
      date: fields.clientSubmitTime ?? fields.messageDeliveryTime,
      text,
      html: html || fields.bodyHtml,
      attachments: (fields.attachments ?? []).map((attachment) => ({
        name: attachment.innerMsgContent
          ? `${attachment.name ?? 'attachment'}.msg`
          : (attachment.fileName ?? attachment.fileNameShort ?? 'attachment'),
        isPicture: attachment.attachmentHidden === true && attachment.pidContentId !== undefined,
        load: () => reader.getAttachment(attachment).content,
      })),
    },
    reading,
  );
}

function open(bytes: Buffer, ansiEncoding?: string): msgreader.default {
  const reader = new MsgReader(new Uint8Array(bytes).buffer);
  reader.parserConfig = { ansiEncoding };
  return reader;
}

function recipients(fields: FieldsData, type: 'to' | 'cc'): string {
  return (fields.recipients ?? [])
    .filter(({ recipType = 'to' }) => recipType === type)
    .map(({ name, smtpAddress, email }) => formatAddress(name, smtpAddress ?? email))
    .join(', ');
}
