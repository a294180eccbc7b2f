//! Fetching a model from Hugging Face, so that a folder is either complete or plainly not.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use daybook_network::{read_body, root_cause};
use reqwest::header::{LOCATION, RANGE};
use reqwest::{Client, Response, StatusCode};
use ring::digest::{Context, SHA256};
use serde::de::IgnoredAny;
use url::Url;

use crate::model::{CONFIG, Release, TOKENIZER, WEIGHTS};
use crate::{Model, SpeechError};

pub const HUB: &str = "https://huggingface.co";
const REDIRECTS_MAX: usize = 5;
const JSON_BYTES_MAX: usize = 32 << 20;
const WRITE_BYTES: usize = 1 << 20;

/// A server with Hugging Face's layout, and a client that follows no redirects.
pub struct Hub {
    pub client: Client,
    pub address: String,
}

impl Hub {
    /// Fills `model`'s folder, and reports how many of [`Model::bytes`] have arrived. Dropping the future
    /// cancels it, and the next call goes on from there.
    pub async fn download(
        &self,
        model: Model,
        models: &Path,
        progress: impl FnMut(u64),
    ) -> Result<(), SpeechError> {
        self.download_release(model.release(), &model.folder(models), progress).await
    }

    pub(crate) async fn download_release(
        &self,
        release: Release<'_>,
        folder: &Path,
        mut progress: impl FnMut(u64),
    ) -> Result<(), SpeechError> {
        for name in [CONFIG, TOKENIZER] {
            let response = self.get(release, name, 0).await?;
            let json = read_body(response, JSON_BYTES_MAX).await.map_err(interrupted)?.bytes;
            serde_json::from_slice::<IgnoredAny>(&json).map_err(|_| SpeechError::DamagedDownload)?;
            on_disk(folder, move |folder| {
                fs::create_dir_all(folder)?;
                let mut file = File::create(folder.join(name))?;
                file.write_all(&json)?;
                file.sync_all()
            })
            .await?;
        }

        let part = folder.join(WEIGHTS).with_extension("part");
        let mut held = on_disk(&part, |part| append(part, &[])).await?;
        if held < release.bytes {
            let mut response = self.get(release, WEIGHTS, held).await?;
            if response.status() != StatusCode::PARTIAL_CONTENT {
                held = on_disk(&part, |part| File::create(part).map(|_| 0)).await?;
            }
            let (mut waiting, mut ended) = (Vec::new(), None);
            while ended.is_none() && held <= release.bytes {
                progress(held);
                while ended.is_none() && waiting.len() < WRITE_BYTES {
                    match response.chunk().await {
                        Ok(Some(chunk)) => waiting.extend_from_slice(&chunk),
                        end => ended = Some(end),
                    }
                }
                let bytes = std::mem::take(&mut waiting);
                held = on_disk(&part, move |part| append(part, &bytes)).await?;
            }
            ended.transpose().map_err(interrupted)?;
        }
        progress(held.min(release.bytes));

        // The weights get their name last, so their presence means that the folder is complete.
        if on_disk(&part, sha256).await? == release.sha256 {
            on_disk(&part, |part| fs::rename(part, part.with_file_name(WEIGHTS))).await
        } else {
            on_disk(&part, |part| fs::remove_file(part)).await?;
            Err(SpeechError::DamagedDownload)
        }
    }

    /// The hub sends large files on to its content servers. The request holds nothing secret.
    async fn get(&self, release: Release<'_>, name: &str, from: u64) -> Result<Response, SpeechError> {
        let address = self.address.trim_end_matches('/');
        let mut url = Url::parse(&format!("{address}/{}/resolve/main/{name}", release.repository));
        for _ in 0..=REDIRECTS_MAX {
            let mut request = self.client.get(url.map_err(interrupted)?);
            if from > 0 {
                request = request.header(RANGE, format!("bytes={from}-"));
            }
            let response = request.send().await.map_err(interrupted)?;
            match response.headers().get(LOCATION).and_then(|location| location.to_str().ok()) {
                _ if response.status().is_success() => return Ok(response),
                Some(location) if response.status().is_redirection() => url = response.url().join(location),
                _ => return Err(SpeechError::Download(format!("the server answered {}", response.status()))),
            }
        }
        Err(SpeechError::Download("the server redirected too often".to_owned()))
    }
}

async fn on_disk<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T, SpeechError> {
    let path = path.to_owned();
    tokio::task::spawn_blocking(move || work(&path)).await.map_err(interrupted)?.map_err(interrupted)
}

/// Returns the file's new length.
fn append(path: &Path, bytes: &[u8]) -> io::Result<u64> {
    let mut file = File::options().create(true).append(true).open(path)?;
    file.write_all(bytes)?;
    Ok(file.metadata()?.len())
}

/// Also syncs the file, which is about to be relied on.
fn sha256(path: &Path) -> io::Result<String> {
    let file = File::options().read(true).write(true).open(path)?;
    file.sync_all()?;
    let (mut file, mut hash) = (BufReader::with_capacity(WRITE_BYTES, file), Context::new(&SHA256));
    while let bytes @ [_, ..] = file.fill_buf()? {
        hash.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn interrupted(error: impl std::error::Error + 'static) -> SpeechError {
    SpeechError::Download(root_cause(&error))
}
