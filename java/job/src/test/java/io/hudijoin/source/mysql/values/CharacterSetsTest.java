package io.hudijoin.source.mysql.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.source.mysql.server.FakeServer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text is cut into characters here, and the server is asked what each is. */
class CharacterSetsTest {
  private final FakeServer server = new FakeServer();
  private final CharacterSets text = new CharacterSets(server);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          cp1251 | 61e0ff | [61][e0][ff]
          gbk | 61c3fb815c | [61][c3fb][815c]
          big5 | a45c5c | [a45c][5c]
          gb18030 | 61c3fb9439fc36 | [61][c3fb][9439fc36]
          sjis | 5cb1835ce040 | [5c][b1][835c][e040]
          ujis | 618eb18fb0a1a4a2 | [61][8eb1][8fb0a1][a4a2]
          ucs2 | 0061d83d | [0061][d83d]
          utf16 | 0061d83dde00 | [0061][d83dde00]
          utf16le | 61003dd800de | [6100][3dd800de]
          utf32 | 000000610001f600 | [00000061][0001f600]
          gbk | 61c3 | [61][c3]
          utf8mb4 | 61f09f9880 | a😀
          """)
  void eachCharacterHasItsWidth(String characterSet, String hex, String characters) {
    assertThat(text.decoder(characterSet).apply(HexFormat.of().parseHex(hex)))
        .isEqualTo(characters);
  }

  @Test
  void theServerIsAskedForACharacterOnce() {
    for (int i = 0; i < 2; i++) {
      assertThat(text.decoder("latin1").apply(HexFormat.of().parseHex("e961e9"))).isEqualTo("éaé");
    }
    assertThat(server.asked).hasSize(2);
  }
}
