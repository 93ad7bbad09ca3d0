import type { AnswerRules } from 'rollmill';

/**
 * Model-labelled. Each line is a gold, then after `==` the answers that equal it, then after `!=` some that
 * do not. `¦` parts the answers.
 */
const TABLE = String.raw`
2\sqrt{3} == \sqrt{12} ¦ 2√3 ¦ 2*sqrt(3) ¦ \frac{6}{\sqrt3} ¦ 12^{1/2} ¦ 2\sqrt3 \approx 3.46 ¦ x = 2\sqrt3 ¦ \sqrt{12} = 2\sqrt{3} ¦ 2\sqrt{3} \text{ cm} != 3\sqrt2 ¦ -2\sqrt3 ¦ 3.4641016151377544 ¦ \pm 2\sqrt3 ¦ 2\sqrt3 \text{ or } 5 ¦ 2\sqrt3 \text{ squared} ¦ x < 2\sqrt3 ¦ 2\sqrt[3]{3} ¦ 2\sqrt3 i
\sqrt{5+2\sqrt6} == \sqrt2+\sqrt3 != \sqrt5 ¦ \sqrt3-\sqrt2
\sqrt[3]{-16} == -2\sqrt[3]{2} ¦ -2^{4/3} != 2\sqrt[3]2
\pi == π ¦ pi ¦ 4\arctan 1 ¦ 180^\circ != 3.14 ¦ \frac{22}{7} ¦ 3.14159265358979323846264338327950288419716939937510582097494459230781640628620899 ¦ \pi + 10^{-90} ¦ \pi + 2^{-5000}
10^{100}+\sqrt2 == \sqrt2 + 100^{50} != 10^{100}+\sqrt3 ¦ 10^{100}
\frac{\sqrt2}{10^{60}} == \frac{2 \cdot 10^{-60}}{\sqrt2} != 0 ¦ \frac{\sqrt3}{10^{60}}
2^{2023}-1 == 2 \cdot 4^{1011} - 1 != 2^{2023} ¦ 2^{2023}+1
2^{2^{2023}} == 2^{(2^{2023})} != 2^{2^{2022}} ¦ 3^{2^{2023}}
\binom{10}{3} == 120 ¦ \frac{10!}{3!\,7!} ¦ {10 \choose 7} != 720
1000\pi == 1,000\pi ¦ 1{,}000 \pi \text{ square units} != 100\pi
\log_2 3 == \frac{\ln 3}{\ln 2} ¦ \log_4 9 != \log_3 2 ¦ 1.585
e^{2} == \exp(2) ¦ \mathrm{e}^2 != 2e ¦ 7.389
12\pi \text{ cm}^2 == 12\pi ¦ 12π square centimeters != 12\pi \text{ m}^2
2\frac{1}{2}\pi == \frac{5\pi}{2} ¦ 2.5\pi != \pi
0.\overline{36} == \frac{4}{11} != 0.36 ¦ 0.3636363636
x^2+2x+1 == (x+1)^2 ¦ 1 + 2x + x² ¦ f(x) = x**2 + 2*x + 1 != x^2+2x ¦ y^2+2y+1 ¦ (x-1)^2 ¦ x^3 = x^2+2x+1
\frac{1}{x}+\frac{1}{x+1} == \frac{2x+1}{x^2+x} != \frac{2}{2x+1}
2k == k + k != 2000 ¦ 2n
p - q == -q+p != q-p
\frac{abc}{4R} == \frac{cba}{4R} != \frac{abc}{4r}
|x| == \sqrt{x^2} != x
\sqrt{\frac{x}{y}} == \frac{\sqrt x}{\sqrt y} != \sqrt{xy}
\cot x == \frac{\cos x}{\sin x} ¦ 1/\tan(x) != \tan x
\sin 2x == 2\sin x\cos x != 2 \sin x
\lfloor n/2 \rfloor == \lceil \frac{n-1}{2} \rceil != \lceil n/2 \rceil ¦ \frac{n}{2}
\lceil \log_2 n \rceil == \lfloor \log_2 (n-1) \rfloor + 1 != \lfloor \log_2 n \rfloor + 1
\frac{n(n-1)}{2} == \binom{n}{2} != \binom{n+1}{2}
(-1)^n == (-1)^{n+2} != 1 ¦ -1
6-5i == -5i+6 ¦ \frac{5+6i}{i} != 6+5i ¦ 6
2e^{i\pi/3} == 1+\sqrt3 i ¦ 1+\sqrt{-3} != 1-i\sqrt3
x=5 == 5 ¦ x = \frac{10}{2} ¦ 5 = x != y=5 ¦ -5 ¦ x \ge 5 ¦ 5, 6
y = 2x+3 == 2x+3 ¦ 2x - y + 3 = 0 ¦ f(x) = 3+2x != x = 2y+3 ¦ y = 2x
5x-7y+11z+4=0 == -10x+14y-22z=8 != 0 ¦ 5x-7y+11z-4=0 ¦ 0 = 0 ¦ x = x
f(z)=2z == f(x)=2x != f(x)=2z ¦ g(x)=3x
\left(3, \frac{\pi}{2}\right) == (3, \pi/2) ¦ (r,\theta) = (3, 0.5\pi) ¦ r = 3, \theta = \frac\pi2 != (\pi/2, 3) ¦ (3, 1.5708) ¦ [3, \pi/2] ¦ 3 ¦ (3, \pi/2, 0)
(1,250) == (1, 250) != 1250
x=1, y=2 == y=2, x=1 ¦ (1,2) ¦ 1, 2 != x=2, y=1 ¦ 2, 1 ¦ (2,1) ¦ x=1 \text{ or } y=2
1, -2 == -2, 1 ¦ \{1,-2\} ¦ x = 1 \text{ or } x = -2 ¦ x_1 = -2, x_2 = 1 ¦ -2 \text{ and } 1 != 1 ¦ 1, -2, 3 ¦ (1,-2) ¦ 1, 1
120, 240 == 240,120 != 120240
1 \pm \sqrt{19} == 1-\sqrt{19}, 1+\sqrt{19} ¦ x = \frac{2 \pm \sqrt{76}}{2} != 1+\sqrt{19} ¦ -1 \pm \sqrt{19}
\{1\pm\sqrt5,-2\} == -2, 1+\sqrt5, 1-\sqrt5 != 1 \pm \sqrt5
(1,2),(3,4) == \{(3,4),(1,2)\} != (2,1),(4,3) ¦ (1,2)
\emptyset == \{\} ¦ \text{no solution} != 0 ¦ \{0\}
(3,4] == 3 < x \le 4 ¦ x \in (3, 4] ¦ \{x \mid 4 \geq x > 3\} ¦ x > 3 \text{ and } x \le 4 != (3,4) ¦ [3,4] ¦ [3,4) ¦ x > 3 \text{ or } x \le 4 ¦ 4
(-\infty,2)\cup(2,\infty) == x \neq 2 ¦ \mathbb{R} \setminus \{2\} ¦ \mathbb{R} - \{2\} ¦ x<2 \text{ or } x>2 ¦ (2,+\infty) \cup (-\infty,2) != \mathbb{R} ¦ (-\infty,2]\cup(2,\infty)
[0,1] \cup [1,\sqrt2) == [0, 2^{1/2}) != [0,1.4142)
x \in [-2,7] == [-2,7] ¦ -2 \le x \le 7 != (-2,7) ¦ [7,-2] ¦ -2, 7
(-\infty,\infty) == \mathbb{R} ¦ \text{all real numbers} != [0,\infty)
m \ge -\frac14 == [-0.25, \infty) ¦ 4m + 1 \ge 0 != m > -\frac14 ¦ m \le -\frac14 ¦ -\frac14 ¦ 4m+1 \le 0
b > a > c == c < a < b != a > b > c
\begin{pmatrix} -1/3 \\ 2 \end{pmatrix} == \begin{bmatrix} -\frac13 \\ 2 \end{bmatrix} ¦ (-1/3, 2) ¦ \frac13\begin{pmatrix} -1 \\ 6 \end{pmatrix} != \begin{pmatrix} 2 \\ -1/3 \end{pmatrix}
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} == \left[\begin{array}{cc} 1 & 2 \\ 3 & 4 \\ \end{array}\right] ¦ [[1,2],[3,4]] != \begin{pmatrix} 1 & 3 \\ 2 & 4 \end{pmatrix} ¦ (1,2,3,4)
30^\circ, 150^\circ == 150, 30 ¦ 30°, 150° != 30^\circ
52_8 == 52_{8} ¦ 52 != 42 ¦ 52_9
\infty == +\infty ¦ ∞ != -\infty ¦ 10^{100}
2020-01-05 == 2020-01-05 != 2014 ¦ 2020-05-01
R2-D2 == r2-d2 != -D2+R2
n/a == N/A != a/n
3:45 == 3:45 != 1:15`;

export const FORMULAS = TABLE.trim()
  .split('\n')
  .map((line) => {
    const [gold, equal, unequal] = line.split(/ [=!]= /);
    return { gold, equal: equal.split(' ¦ '), unequal: unequal.split(' ¦ ') };
  });

const { raw } = String;
const ROOT = raw`2\sqrt{3}`;

/** Model-labelled, in the form of `CASES`. */
export const FORMULA_REPLIES: [boolean, string, string, AnswerRules?][] = [
  [true, ROOT, raw`So the side is $\sqrt{12}$.`],
  [true, ROOT, raw`**Answer:** \(\sqrt{12}\) cm, since $x^2 = 12$.`],
  [true, ROOT, 'The length of $AB$ is **2√3**.\n\nLet me know if you need more!'],
  [true, ROOT, 'Answer: $AB$ is 2√3 (≈ 3.46)'],
  [true, ROOT, 'Final answer:\n\\[\nx =\n\\sqrt{12}\n\\]'],
  [true, ROOT, 'Squaring gives\n$$\nx = \\sqrt{12}\n$$'],
  [true, ROOT, raw`The final answer is $2\sqrt3$. I hope it is correct.`],
  [true, ROOT, raw`The largest value is $2\sqrt3$ when $x = 1$.`],
  [true, ROOT, raw`\boxed{\sqrt{12}} or \boxed{2\sqrt3}`],
  [true, raw`Working.\boxed{2\sqrt{3}} is the side.`, raw`\boxed{\sqrt{12}}`],
  [false, ROOT, raw`The answer is not $2\sqrt3$.`],
  [false, ROOT, raw`The answer is less than $2\sqrt3$.`],
  [false, ROOT, raw`The answer is half of $2\sqrt3$.`],
  [false, ROOT, raw`The answer is negative $2\sqrt3$.`],
  [false, ROOT, raw`The answer is $2\sqrt3$ times 5.`],
  [false, ROOT, raw`The answer is $2\sqrt3$ or more.`],
  [false, ROOT, raw`The answer is $2\sqrt3$, or maybe $3\sqrt2$.`],
  [false, ROOT, raw`The answer is $2\sqrt3$. Or $3\sqrt2$.`],
  [false, ROOT, raw`The answer is 5, because the side is $2\sqrt3$.`],
  [false, ROOT, raw`The answer is $2\sqrt3$. Wait, no, it is $3\sqrt2$.`],
  [false, ROOT, 'Answer: 2√3 as well as 5'],
  [false, ROOT, 'Answer: 2√3 at least'],
  [false, ROOT, 'Answer: 2√3 thousands'],
  [false, ROOT, 'Answer: 2√3 in one case, 5 in the other'],
  [false, ROOT, 'It is 5 or it is 2√3.'],
  [false, ROOT, 'Answer: 5 = 2√3'],
  [false, ROOT, 'Answer: x^2 = 2√3', { question: 'Find $x$.' }],
  [true, ROOT, 'Answer: x^2 = 2√3', { question: 'Find $x^2$.' }],
  [false, 'x=5', 'Answer: 2x = 10'],
  [false, ROOT, raw`Is it $2\sqrt3$?`],
  [false, ROOT, raw`\boxed{3\sqrt2} or \boxed{2\sqrt3}`],
  [false, ROOT, raw`\boxed{2\sqrt3} or $3\sqrt2$`],
  [false, ROOT, raw`\boxed{\foo{2\sqrt3}}`],
  [false, ROOT, raw`<think>\boxed{2\sqrt3}</think>`],
  [false, ROOT, raw`\boxed{\sqrt{12}}`, { question: raw`Simplify $\sqrt{12}$.` }],
  [true, ROOT, raw`\boxed{\sqrt{12} = 2\sqrt3}`, { question: raw`Simplify $\sqrt{12}$.` }],
  [false, '(x-1)(x+1)', 'Answer: x^2 - 1', { question: 'Factor x^2 - 1.' }],
  [false, 'x=5', 'Answer: 2x+1=11', { question: 'Solve $2x+1=11$.' }],
  [false, 'n+1', raw`\boxed{n+1 \text{ for even } n, \ n \text{ for odd } n}`],
  [false, raw`\frac{\pi}{6}`, raw`\boxed{30^\circ}`, { question: 'Give the angle in radians.' }],
  [true, raw`\pi`, 'Answer: 3.14', { tolerance: 0.01 }],
  [false, raw`\pi`, 'Answer: 3.13', { tolerance: 0.01 }],
  [true, '1, -2', raw`The roots are $x = \boxed{-2}$ and $x = \boxed{1}$.`],
  [false, '1, -2', raw`The roots are $\boxed{5}$, $\boxed{-2}$ and $\boxed{1}$.`],
  [true, '1, -2', 'So the solutions are x = -2 and x = 1.', { question: 'Solve x^2 + x = 2.' }],
  [true, '-2,1', 'Answer: 1, -2', { question: 'Find all roots of x^2 + x - 2.' }],
  [false, '1, 2, 3', 'Answer: 3, 1, 2', { question: 'Sort all of 3, 1 and 2.' }],
  [false, '4, 7', 'Answer: 7, 4', { question: 'Find the mean and the median.' }],
  [false, 'infinitely many', 'We want to show that there are infinitely many, which is hard.'],
  [true, '5:8', raw`\boxed{\frac{5}{8}}`, { question: 'What is the ratio of the areas?' }],
  [false, '5:8', 'Answer: 8:5', { question: 'What is the ratio of the areas?' }],
];
