//! Reads WAV and Ogg Vorbis files, a little at a time.

use std::io::Cursor;
use std::iter;
use std::sync::Arc;

use hound::{SampleFormat, WavReader};
use lewton::inside_ogg::OggStreamReader;

const RATES: std::ops::RangeInclusive<u32> = 1_000..=384_000;

/// A file's sound. Damage part of the way through ends it there.
pub(crate) struct Decoder {
    /// Frames a second.
    pub(crate) rate: u32,
    channels: usize,
    samples: Box<dyn Iterator<Item = f32> + Send>,
}

impl Decoder {
    pub(crate) fn open(bytes: Arc<[u8]>) -> Result<Self, String> {
        let decoder = match bytes.first_chunk() {
            Some(b"RIFF") => Self::wav(bytes).map_err(|error| format!("it is not a WAV file of plain PCM samples ({error})"))?,
            Some(b"OggS") => Self::vorbis(bytes).map_err(|error| format!("it is an Ogg file, but not of Vorbis, which is the one codec that plays ({error})"))?,
            _ => return Err("it is not a WAV or an Ogg Vorbis file".into()),
        };
        if !RATES.contains(&decoder.rate) || decoder.channels == 0 {
            return Err(format!(
                "it must have a channel, and from {} to {} samples a second",
                RATES.start(),
                RATES.end()
            ));
        }
        Ok(decoder)
    }

    fn wav(bytes: Arc<[u8]>) -> Result<Self, hound::Error> {
        let mut reader = WavReader::new(Cursor::new(bytes.clone()))?;
        let spec = reader.spec();
        // The size of a sample is found wanting only once one is read.
        let first = match spec.sample_format {
            SampleFormat::Float => reader.samples::<f32>().next().map(|it| it.map(drop)),
            SampleFormat::Int => reader.samples::<i32>().next().map(|it| it.map(drop)),
        };
        first.transpose()?;
        let reader = WavReader::new(Cursor::new(bytes))?;
        let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
        let samples: Box<dyn Iterator<Item = f32> + Send> = match spec.sample_format {
            SampleFormat::Float => Box::new(
                reader
                    .into_samples::<f32>()
                    .map_while(|it| it.ok().filter(|it| it.is_finite())),
            ),
            SampleFormat::Int => Box::new(
                reader
                    .into_samples::<i32>()
                    .map_while(move |it| Some(it.ok()? as f32 / full_scale)),
            ),
        };
        Ok(Self {
            rate: spec.sample_rate,
            channels: spec.channels.into(),
            samples,
        })
    }

    fn vorbis(bytes: Arc<[u8]>) -> Result<Self, lewton::VorbisError> {
        let mut reader = OggStreamReader::new(Cursor::new(bytes))?;
        let (rate, channels) = (
            reader.ident_hdr.audio_sample_rate,
            reader.ident_hdr.audio_channels.into(),
        );
        let packets = iter::from_fn(move || reader.read_dec_packet_itl().ok()?);
        Ok(Self {
            rate,
            channels,
            samples: Box::new(packets.flatten().map(|it| f32::from(it) / 32768.0)),
        })
    }
}

/// Left and right. Of more channels, the first two count.
impl Iterator for Decoder {
    type Item = [f32; 2];

    fn next(&mut self) -> Option<[f32; 2]> {
        let mut frame = self.samples.by_ref().take(self.channels);
        let left = frame.next()?;
        let right = frame.next().unwrap_or(left);
        frame.for_each(drop);
        Some([left, right])
    }
}
