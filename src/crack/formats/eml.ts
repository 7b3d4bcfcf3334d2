import PostalMime, { type Address, type Attachment } from 'postal-mime';
import type { Reading } from '../format.js';
import { formatAddress, writeMail } from '../mail.js';

const SIGNATURE_TYPE = /^application\/(x-)?(pkcs7|pgp)-signature$/;

export async function read(reading: Reading): Promise<void> {
  const mail = await PostalMime.parse(reading.file.bytes, { rfc822Attachments: true });
  // A saved web page's styles and scripts are related parts too.
  const attachments = mail.attachments.filter(
    ({ mimeType, related, disposition }) =>
      !SIGNATURE_TYPE.test(mimeType) && !((related || !disposition) && /css|javascript|font/.test(mimeType)),
  );
  await writeMail(
    {
      ...mail,
      from: addressList(mail.from && [mail.from]),
      to: addressList(mail.to),
      cc: addressList(mail.cc),
      attachments: attachments.map((attachment) => ({
        name: nameOf(attachment),
        isPicture:
          attachment.mimeType.startsWith('image/') &&
          (attachment.related === true || (!attachment.disposition && !attachment.filename)),
        load: () => new Uint8Array(attachment.content as ArrayBuffer),
      })),
    },
    reading,
  );
}

function addressList(addresses: Address[] = []): string {
  return addresses
    .flatMap((address) => address.group ?? [address])
    .map(({ name, address }) => formatAddress(name, address))
    .join(', ');
}

/** A forwarded message is named after its subject, if at all. Other nameless parts are told by their content. */
function nameOf({ filename, mimeType }: Attachment): string {
  const name = filename || 'attachment';
  return mimeType === 'message/rfc822' && !/\.eml$/i.test(name) ? `${name}.eml` : name;
}
