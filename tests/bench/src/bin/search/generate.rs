//! Seeded vaults that look like real ones: words with a natural frequency curve in several scripts,
//! a few long notes among many short ones, and headings, lists, tables and links.

use std::path::Path;
use std::{fs, io};

const NOTES_PER_FOLDER: usize = 60;
const WORDS_PER_LANGUAGE: usize = 40_000;
/// With the spread of sizes below, 6,000 notes come to about 32 MB.
const MEDIAN_NOTE_BYTES: f64 = 3400.0;

struct Language {
    /// Out of a hundred notes.
    share: usize,
    /// Its most frequent words, in order. The rest are made of `syllables`.
    common: &'static str,
    syllables: &'static str,
    blank: &'static str,
    full_stop: &'static str,
}

const LANGUAGES: [Language; 7] = [
    Language {
        share: 60,
        common: "the of and to a in is that for it with as on was be by this are or from at not have we an but which \
            can will one all more time when new about work project meeting notes plan idea review design budget",
        syllables: "re in con de pro com ter tion al er ing ment ly st an or en ver per ma ti ca la ble ex sh ple qu wor ght",
        blank: " ",
        full_stop: ". ",
    },
    Language {
        share: 10,
        common: "der die und in den von zu das mit sich für ist nicht über größe straße später möglich",
        syllables: "ge be ver sch ung ein lich keit en er st än ür öl au ei ten der zu wa",
        blank: " ",
        full_stop: ". ",
    },
    Language {
        share: 10,
        common: "и в не на что с по это как для работа время проект встреча",
        syllables: "по ст ни ра но ко ен то ва ли ре про ка ть ов де мы ча бу жи",
        blank: " ",
        full_stop: ". ",
    },
    Language {
        share: 8,
        common: "の に は を た が で て と です ます 会議 計画 東京 プロジェクト",
        syllables: "日 本 人 年 大 中 出 時 行 見 月 分 後 前 生 間 上 か き く し す な ら り ん デ ー タ ス ト ル",
        blank: "",
        full_stop: "。",
    },
    Language {
        share: 6,
        common: "的 是 在 了 不 和 有 我们 这个 工作 项目 时间",
        syllables: "一 国 人 大 中 为 上 个 以 要 他 来 用 生 到 作 地 于 出 就 分 对 成 会 可 主 发 年 动 同",
        blank: "",
        full_stop: "。",
    },
    Language {
        share: 3,
        common: "ที่ การ และ ใน ของ เป็น มี ได้ ทำงาน ประชุม",
        syllables: "กา รา นา มี ดี ไป น้ำ ใจ คน วัน เรื่อง ความ สุข บ้าน รัก ต่อ ผู้ เขา",
        blank: "",
        full_stop: " ",
    },
    Language {
        share: 3,
        common: "이 그 수 있다 하는 회의 계획 오늘",
        syllables: "가 나 다 사 한 국 어 기 정 인 대 학 생 시 간 전 문 화 을 는",
        blank: " ",
        full_stop: ". ",
    },
];

/// Writes `count` notes into `folder`, and returns their total size in bytes.
pub fn vault(folder: &Path, count: usize, seed: u64) -> io::Result<usize> {
    let mut random = Random(seed);
    let vocabularies: Vec<_> = LANGUAGES.iter().map(|language| vocabulary(language, &mut random)).collect();
    let shares = LANGUAGES.iter().enumerate().flat_map(|(index, language)| vec![index; language.share]);
    let shares: Vec<_> = shares.collect();
    let mut total = 0;
    for number in 0..count {
        let index = shares[random.below(shares.len())];
        let mut writer =
            Writer { language: &LANGUAGES[index], words: &vocabularies[index], random: &mut random };
        let group = number / NOTES_PER_FOLDER;
        let place = folder.join(format!("Area {}", group / 10 + 1)).join(format!("Topic {}", group + 1));
        let title = writer.phrase(3);
        let text = writer.note(&title);
        fs::create_dir_all(&place)?;
        fs::File::create_new(place.join(format!("{title} {number}.md")))
            .and_then(|mut file| io::Write::write_all(&mut file, text.as_bytes()))?;
        total += text.len();
    }
    Ok(total)
}

fn vocabulary(language: &Language, random: &mut Random) -> Vec<String> {
    let syllables: Vec<_> = language.syllables.split_whitespace().collect();
    let mut words: Vec<String> = language.common.split_whitespace().map(String::from).collect();
    words.resize_with(WORDS_PER_LANGUAGE, || {
        (0..2 + random.below(3)).map(|_| syllables[random.below(syllables.len())]).collect()
    });
    words
}

struct Writer<'a> {
    language: &'a Language,
    words: &'a [String],
    random: &'a mut Random,
}

impl Writer<'_> {
    fn note(&mut self, title: &str) -> String {
        let spread: f64 = (0..10).map(|_| self.random.fraction() - 0.5).sum();
        let size = (MEDIAN_NOTE_BYTES * spread.exp()) as usize;
        let mut text = format!("---\ntags: [{}]\n---\n\n# {title}\n\n", self.phrase(1));
        while text.len() < size {
            let block: String = match self.random.below(12) {
                0 | 1 => format!("## {}\n", self.phrase(3)),
                2 => (0..4).map(|_| format!("- {}\n", self.phrase(7))).collect(),
                3 => (0..3).map(|_| format!("- [ ] {} [[{}]]\n", self.phrase(4), self.phrase(2))).collect(),
                4 => format!(
                    "| {} | {} |\n| --- | --- |\n| {} | 12 |\n",
                    self.phrase(1),
                    self.phrase(1),
                    self.phrase(2)
                ),
                _ => (0..4).map(|_| self.phrase(14) + self.language.full_stop).collect::<String>() + "\n",
            };
            text += &block;
            text.push('\n');
        }
        text
    }

    /// Starts with a capital. A word's chance is inverse to its rank, as in real text.
    fn phrase(&mut self, length: usize) -> String {
        let mut word =
            || self.words[(self.words.len() as f64).powf(self.random.fraction()) as usize - 1].as_str();
        let phrase = (0..length).map(|_| word()).collect::<Vec<_>>().join(self.language.blank);
        let mut letters = phrase.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.fraction() * bound as f64) as usize
    }
}
