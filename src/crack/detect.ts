// Decides what is worth sending to a parser. The parent process imports this, so it loads no library.
import { extensionOf, formatNamed } from './formats/registry.js';
import { asBuffer, signatureOf } from './signatures.js';

const SNIFFED_BYTES = 8192;

const SECRET_NAME =
  /(^|[/\\])(id_(rsa|dsa|ecdsa|ed25519)(_[^./\\]*)?|\.env(\.[^/\\]*)?|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials)|credentials(\.json)?|kubeconfig)$/i;
const PRIVATE_KEY = /^\s*(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File)/m;

const UNSUPPORTED_EXTENSIONS = new Set(
  [
    'pem key p8 p12 pfx ppk jks keystore kdbx gpg pgp asc crt cer der csr env ovpn tfstate tfvars',
    'exe dll so dylib a o obj lib bin class pyc wasm node jar war apk ipa whl nupkg vsix msi deb rpm dmg iso img',
    'gz tgz bz2 xz zst 7z rar tar',
    'mp3 wav flac ogg m4a aac mp4 m4v mov avi mkv webm wmv',
    'svg ico icns heic heif avif psd eps ps emf wmf cr2 nef arw dng ttf otf woff woff2 eot',
    'db sqlite sqlite3 mdb parquet npy npz pkl pt onnx safetensors gguf pst ost pages numbers',
    'lock map tmp swp part crdownload',
  ].flatMap((group) => group.split(' ')),
);

/** By name alone. For `sniff`, ask `isSupportedContent`. */
export function supportOf(name: string): 'supported' | 'unsupported' | 'sniff' {
  if (SECRET_NAME.test(name)) return 'unsupported';
  if (formatNamed(name)) return 'supported';
  return UNSUPPORTED_EXTENSIONS.has(extensionOf(name)) ? 'unsupported' : 'sniff';
}

/** Whether the first 8 KB are those of a known format, or of text that is not a private key. */
export function isSupportedContent(head: Uint8Array): boolean {
  if (signatureOf(head)) return true;
  return isText(head) && !PRIVATE_KEY.test(asBuffer(head).toString('latin1', 0, SNIFFED_BYTES));
}

/** As the WHATWG MIME sniffing standard has it: a byte order mark, or no control byte that text never holds. */
export function isText(bytes: Uint8Array): boolean {
  if (/^(fffe|feff)/.test(asBuffer(bytes).toString('hex', 0, 2))) return true;
  return bytes
    .subarray(0, SNIFFED_BYTES)
    .every((byte) => byte > 31 || (byte > 8 && byte < 14) || byte === 26 || byte === 27);
}
