"""A seeded, varied set of equations with noisy points in awkward units.

Each case is (equation, kind of x, parameters). A parameter is drawn from its range and multiplied by its unit,
written with X and Y for the units of x and y; O is x's offset, for a place.
"""

import re
from typing import NamedTuple

import numpy as np
from scipy import special

from regapp import Dataset

FUNCTIONS = {name: getattr(np, name) for name in ("exp", "log", "log10", "sqrt", "sin", "cos", "tan", "tanh", "cosh")}
FUNCTIONS |= {"sinh": np.sinh, "abs": np.abs, "pi": np.pi}
FUNCTIONS |= {"atan": np.arctan, "erf": special.erf, "erfc": special.erfc, "min": np.minimum, "max": np.maximum}

# "even" runs from near 0 to 10, "log" over four decades, "far" from 0 to 10 past an offset, "kelvin" from 25 to 40.
CASES = [
    ("a*exp(-x/t) + c", "even", "a=1,5*Y t=.5,6*X c=-2,2*Y"),
    ("a*exp(-(x - 2000)/t) + c", "years", "a=1,5*Y t=1,6 c=-2,2*Y"),
    ("a*exp(k*x) + c", "years", "k=.05,.25 a=1,5*Y*exp(-k*2000) c=-2,2*Y"),
    ("a*exp(-k1*x) + b*exp(-k2*x) + c", "even", "a=1,5*Y b=1,5*Y k1=.1,.4/X k2=1.5,4/X c=0,1*Y"),
    ("a*exp(-x/t1) + b*exp(-x/t2) + c*exp(-x/t3)", "log", "a=1,3*Y b=1,3*Y c=1,3*Y t1=.02,.06*X t2=.4,1*X t3=8,30*X"),
    ("a*exp(-(x/t)^b)", "even", "a=1,5*Y t=1,5*X b=.4,3"),
    ("a*(1 - exp(-(x/t)^b)) + c", "even", "a=1,5*Y t=2,6*X b=.7,5 c=0,2*Y"),
    ("a*(1 - exp(-k*x^n))", "even", "a=1,5*Y n=1.5,4 k=.5,2/(4*X)**n"),
    ("a*x^b + c", "even", "b=.3,3 a=1,5*Y/(10*X)**b c=-2,2*Y"),
    ("a*(x + b)^c", "even", "c=-2,-.5 b=.5,3*X a=1,5*Y/X**c"),
    ("a*x^b*exp(-x/c)", "even", "b=1,4 c=.6,2*X a=1,5*Y/X**b"),
    ("a*(Tc - x)^b", "even", "Tc=10.02,11*X b=.2,.7 a=1,5*Y/X**b"),
    ("a*log(x + b) + c", "even", "a=1,5*Y b=.1,2*X c=-2,2*Y"),
    ("a*log(1 + b*x)", "log", "a=1,5*Y b=.5,20/X"),
    ("a*b^x + c", "plain", "a=1,5*Y b=.5,1.5 c=-2,2*Y"),
    ("V*x/(K + x + x^2/Ki)", "log", "V=1,5*Y K=.05,.5*X Ki=3,20*X"),
    ("V*x^n/(K^n + x^n)", "log", "V=1,5*Y K=.1,5*X n=.7,4"),
    ("V*x^n/(K + x^n) + c", "log", "V=1,5*Y n=.7,3 K=.3,3*X**n c=0,1*Y"),
    ("B1*x/(K1 + x) + B2*x/(K2 + x)", "log", "B1=1,5*Y B2=1,5*Y K1=.02,.1*X K2=3,20*X"),
    ("d + (a - d)/(1 + (x/c)^b)^g", "log", "a=0,1*Y d=3,5*Y c=.2,3*X b=.8,3 g=.3,3"),
    ("lo + (hi - lo)/(1 + 10^((m - x)*h))", "far", "lo=0,1*Y hi=3,5*Y m=3,7*X+O h=.3,2/X"),
    ("a*((P + x + K) - sqrt((P + x + K)^2 - 4*P*x))/(2*P)", "even", "a=1,5*Y P=2,5*X K=.05,.5*X"),
    ("q*K*x/(1 + (K*x)^n)^(1/n)", "log", "q=1,5*Y K=.5,5/X n=.5,1.5"),
    ("L/(1 + A*exp(-k*x))", "years", "L=1,5*Y k=.1,.3 A=.5,2*exp(k*2005)"),
    ("K/(1 + (K - N)/N*exp(-r*x))", "even", "K=1,5*Y N=.005,.1*Y r=.6,2/X"),
    ("K*N*exp(r*x)/(K + N*(exp(r*x) - 1))", "even", "K=1,5*Y N=.005,.1*Y r=.6,2/X"),
    ("a*exp(-b*exp(-c*x))", "even", "a=1,5*Y b=2,30 c=.4,1.2/X"),
    ("A*exp(-exp(mu*2.71828/A*(lag - x) + 1))", "even", "A=2,5*Y mu=.7,2*Y/X lag=1,4*X"),
    ("a/(1 + v*exp(-k*(x - m)))^(1/v)", "far", "a=1,5*Y v=.3,3 k=.7,2/X m=3,7*X+O"),
    ("L*(1 - exp(-k*(x - t0)))^3", "even", "L=1,5*Y k=.2,.6/X t0=-1,-.1*X"),
    ("a/(1 + exp((m1 - x)/s1)) + b/(1 + exp((m2 - x)/s2))", "far",
     "a=1,5*Y b=-3,3*Y m1=2,4*X+O m2=6,8*X+O s1=.1,.5*X s2=.1,.5*X"),
    ("a*tanh((x - m)/w) + b*x + c", "far", "a=1,5*Y m=2,8*X+O w=.1,1.5*X b=-.2,.2*Y/X c=-2,2*Y-b*O"),
    ("a*erf((x - m)/w) + c", "far", "a=1,5*Y m=2,8*X+O w=.2,2*X c=-2,2*Y"),
    ("a*atan(b*(x - m)) + c", "far", "a=1,5*Y m=2,8*X+O b=.5,8/X c=-2,2*Y"),
    ("a*cosh((x - m)/w) + c", "far", "a=1,5*Y m=3,7*X+O w=1.5,4*X c=-2,2*Y"),
    ("A*exp(-E/(8.314*x))", "kelvin", "E=5,25*8.314*30*X A=1,5*Y*exp(E/8.314/40/X)"),
    ("A*exp(B/(x - T0))", "kelvin", "A=1,5*Y B=10,40*X T0=10,18*X"),
    ("a/(x^5*(exp(b/x) - 1))", "even", "b=8,20*X a=1,5*Y*1e4*X**5"),
    ("I*(exp(x/V) - 1)", "even", "I=1,5*Y*1e-3 V=.8,3*X"),
    ("exp(a + b*x + c*x^2)", "even", "a=0,1+log(Y) b=.3,1/X c=-.12,-.05/X**2"),
    ("1/(a + b*x^c)", "even", "a=.5,2/Y c=1,3 b=.5,2/Y/(3*X)**c"),
    ("sqrt(a^2 + (b*(x - m))^2)", "far", "a=.5,2*Y b=.5,2*Y/X m=3,7*X+O"),
    ("(a + b*x)/(1 + c*x + d*x^2)", "even", "a=-2,2*Y b=1,5*Y/X c=-.3,1/X d=.05,.5/X**2"),
    ("D*ka/(ka - ke)*(exp(-ke*x) - exp(-ka*x))", "even", "D=1,5*Y ka=1,4/X ke=.1,.5/X"),
    ("D*((1 - exp(-a*(x - r)))^2 - 1)", "even", "D=1,5*Y a=.4,.8/X r=1.2,2.5*X"),
    ("4*eps*((s/x)^12 - (s/x)^6)", "kelvin", "eps=1,5*Y s=25,27*X"),
    ("a*exp(-(x - m)^2/(2*s^2)) + c", "far", "a=1,5*Y m=1,9*X+O s=.15,2*X c=-2,2*Y"),
    ("a/((x - m)^2 + g^2) + b + c*x", "far", "g=.15,1*X a=1,5*Y*g**2 m=2,8*X+O c=-.1,.1*Y/X b=-2,2*Y-c*O"),
    ("a*(q + (x - m)/g)^2/(1 + ((x - m)/g)^2) + c", "far", "a=1,5*Y q=-3,3 m=3,7*X+O g=.2,1*X c=0,2*Y"),
    ("a/x*exp(-(log(x) - m)^2/(2*s^2))", "even", "a=1,5*Y*X m=0,1.5+log(X) s=.2,.7"),
    ("a*exp(s^2/(2*t^2) - (x - m)/t)*erfc((s/t - (x - m)/s)/sqrt(2))", "far", "a=1,5*Y s=.2,.6*X t=.5,2*X m=2,4*X+O"),
    ("a*exp(-((x - m)/s)^2) + b*exp(-((x - n)/t)^2) + c", "far",
     "a=1,5*Y b=1,5*Y m=3,4.5*X+O n=5,7*X+O s=.4,1.2*X t=.4,1.2*X c=0,2*Y"),
    ("a/(1 + ((x - m)/s)^2) + b/(1 + ((x - n)/t)^2) + c/(1 + ((x - p)/u)^2)", "far",
     "a=1,5*Y b=1,5*Y c=1,5*Y m=1,3*X+O n=4,6*X+O p=7,9*X+O s=.2,.7*X t=.2,.7*X u=.2,.7*X"),
    ("a/sqrt((w^2 - x^2)^2 + (g*x)^2)", "even", "w=3,7*X g=.3,2*X a=1,5*Y*X**2"),
    ("a*sin(w*x + p) + c", "far", "a=1,5*Y w=.5,8/X p=-3,3 c=-2,2*Y"),
    ("a*cos(2*pi*(x - m)/T) + b*x + c", "far", "a=1,5*Y T=.8,6*X m=0,5*X+O b=-.5,.5*Y/X c=-2,2*Y-b*O"),
    ("a*exp(-x/t)*cos(2*pi*f*x + p) + c", "even", "a=1,5*Y t=2,8*X f=.2,1.2/X p=-3,3 c=-2,2*Y"),
    ("a*sin(w*x + p) + b*sin(v*x + q)", "even", "a=1,5*Y b=1,5*Y w=1,3/X v=3.5,7/X p=-3,3 q=-3,3"),
    ("a*cos(w*x + p)^2 + c", "even", "a=1,5*Y w=.4,3/X p=-3,3 c=0,2*Y"),
    ("a*sin(w*x + k*x^2 + p)", "even", "a=1,5*Y w=.5,2/X k=.03,.2/X**2 p=-3,3"),
    ("a*(sin(w*(x - m))/(w*(x - m)))^2 + c", "far", "a=1,5*Y w=1,3/X m=3,7*X+O c=0,1*Y"),
    ("a*exp(-((x - m)/s)^2)*cos(w*x + p)", "even", "a=1,5*Y m=4,6*X s=1,3*X w=2,6/X p=-3,3"),
    ("a*(1 + m*cos(v*x))*sin(w*x)", "even", "a=1,5*Y m=.3,.8 v=.7,1.5/X w=4,7/X"),
    ("a + b*abs(x - m) + c*x", "far", "b=.5,2*Y/X m=2,8*X+O c=-.5,.5*Y/X a=-2,2*Y-c*O"),
    ("c + a*(1 - exp(-max(x - m, 0)/t))", "far", "a=1,5*Y m=1,5*X+O t=.5,3*X c=-2,2*Y"),
    ("min(a + b*x, c)", "even", "a=0,1*Y b=.5,1*Y/X c=3,5*Y"),
    ("a*sin(w*x) + c", "far", "a=1,5*Y w=.5,4/X c=-2,2*Y"),
    ("a*sin(2*pi*x/T) + b*cos(4*pi*x/T) + c", "far", "a=1,5*Y b=1,5*Y T=1.5,6*X c=-2,2*Y"),
    ("a*abs(sin(w*x + p)) + c", "even", "a=1,5*Y w=.5,2.5/X p=-3,3 c=0,2*Y"),
    ("a*exp(b*sin(w*x + p))", "even", "a=1,5*Y b=.5,2.5 w=.7,4/X p=-3,3"),
    ("a/(1 + F*sin(w*x + p)^2)", "even", "a=1,5*Y F=2,30 w=.5,2/X p=-3,3"),
    ("a*sin(w*x + b*sin(v*x))", "even", "a=1,5*Y w=3,5/X b=.5,2 v=.5,1.2/X"),
    ("a*(1 - exp(-z*w*x)*cos(w*sqrt(1 - z^2)*x))", "even", "a=1,5*Y z=.05,.5 w=1,4/X"),
    ("a*exp(-k*x)*sin(w*x + p) + b*exp(-j*x)*sin(v*x + q)", "even",
     "a=1,5*Y b=1,5*Y k=.1,.5/X j=.1,.5/X w=1,3/X v=3.5,7/X p=-3,3 q=-3,3"),
    ("a*sin(b/x + p)", "kelvin", "a=1,5*Y b=500,2000*X p=-3,3"),
    ("a*x^b*(1 + c*cos(w*log(x) + p))", "log", "b=-.2,.2 a=1,5*Y/X**b c=.2,.6 w=2,6 p=-3,3"),
    ("a*tan(w*x + p) + c", "even", "a=1,5*Y w=.15,.25/X p=-1.3,-1 c=-2,2*Y"),
    ("a*exp(-((x - m)/s)^2) + b*exp(-((x - n)/t)^2) + c*exp(-((x - p)/u)^2) + d*exp(-((x - q)/v)^2) + f", "far",
     "a=1,5*Y b=1,5*Y c=1,5*Y d=1,5*Y m=1,2*X+O n=3,4*X+O p=5,6.5*X+O q=7,9*X+O s=.2,.7*X t=.2,.7*X u=.2,.7*X "
     "v=.2,.7*X f=0,2*Y"),
    ("a*(1 - b*exp(-((x - m)/s)^2))*exp(-x/t)", "even", "a=1,5*Y b=.2,.8 m=2,7*X s=.2,1*X t=4,20*X"),
    ("a*exp(-abs((x - m)/s)^p) + c", "far", "a=1,5*Y m=3,7*X+O s=.7,2.5*X p=.8,6 c=0,2*Y"),
    ("a*exp(-((x - m)/s)^2)*(1 + erf(k*(x - m)/s))", "far", "a=1,5*Y m=3,7*X+O s=.7,2.5*X k=-5,5"),
    ("a*(f/(1 + ((x - m)/s)^2) + (1 - f)*exp(-((x - m)/t)^2))", "far", "a=1,5*Y f=.2,.8 m=3,7*X+O s=.2,.5*X t=1,2*X"),
    ("(a + b*x + (c + d*x)*exp(-(G - m*x)/2.48))/(1 + exp(-(G - m*x)/2.48))", "even",
     "a=0,1*Y b=-.05,.05*Y/X c=3,5*Y d=-.05,.05*Y/X m=3,10/X G=4,6*m*X"),
    ("a/(1 + exp(H/8.314*(1/x - 1/Tm))) + c", "kelvin", "a=1,5*Y H=8000,30000*X Tm=29,36*X c=0,2*Y"),
    ("A*x^n*exp(-E/x)", "kelvin", "n=-2,2 E=100,400*X A=1,5*Y*exp(E/40/X)/(40*X)**n"),
    ("10^(A - B/(C + x))", "kelvin", "B=20,60*X C=-10,5*X A=2,3+log10(Y)"),
    ("1/(a + b*log(x) + c*log(x)^3)", "plain", "a=3,5/Y b=.3,.7/Y c=.01,.05/Y"),
    ("a - b*x^2/(x + c)", "even", "a=1,5*Y b=.01,.1*Y/X c=1,8*X"),
    ("a*(1/tanh(x/b) - b/x)", "even", "a=1,5*Y b=.5,3*X"),
    ("a*(T/x)^2*exp(T/x)/(exp(T/x) - 1)^2", "even", "a=1,5*Y T=3,12*X"),
    ("lo + (hi - lo)*(1 + (t*x)^a)^((n - 1)/a)", "log", "lo=0,.3*Y hi=2,5*Y t=.5,5/X a=.8,3 n=.1,.6"),
    ("G/((1 + x/t)*sqrt(1 + x/(k^2*t)))*(1 + T*exp(-x/u)) + c", "log",
     "G=1,5*Y t=1,5*X k=2,6 T=.2,.6 u=.03,.1*X c=0,1*Y"),
    ("(c + f*x)/(1 + (x/m)^b)", "log", "c=1,3*Y f=1,5*Y/X m=.5,3*X b=2,4"),
    ("a/((1 + (m/x)^h)*(1 + (x/n)^j))", "log", "a=1,5*Y m=.05,.3*X n=3,20*X h=1,3 j=1,3"),
    ("a*x^b*(1 + (x/m)^4)^(c/4)", "log", "b=.3,1 m=.3,5*X c=-2,-1 a=1,5*Y/X**b"),
    ("v*C*x/((P - x)*(1 + (C - 1)*x/P))", "even", "v=1,5*Y C=10,200 P=11,20*X"),
    ("a/(x - m) + c", "even", "a=1,5*Y*X m=10.1,12*X c=-2,2*Y"),
    ("a/(x - m) + b/(x - n)", "even", "a=1,5*Y*X m=10.2,12*X b=1,5*Y*X n=-2,-.1*X"),
    ("a*(x - m)^p*(n - x)^q", "even", "p=.5,3 q=.5,3 m=-1,.05*X n=10.05,11*X a=1,5*Y/(5*X)**(p+q)"),
    ("a*sqrt(max(x - m, 0)) + c", "far", "a=1,5*Y/X**.5 m=2,7*X+O c=0,2*Y"),
    ("a + b*max(x - m, 0) + c*max(x - n, 0)", "far", "a=0,2*Y b=.5,2*Y/X c=-4,-1*Y/X m=2,4*X+O n=6,8*X+O"),
    ("E - b*log(x/i) - R*x - m*exp(n*x)", "even", "E=3,5*Y b=.1,.3*Y i=1,1*X R=.02,.1*Y/X m=.001,.01*Y n=.4,.7/X"),
    ("a*sinh(b*x)^n", "even", "a=1,5*Y b=.1,.5/X n=1,3"),
    ("a + b*(1 - exp(-x/t))/(x/t) + c*((1 - exp(-x/t))/(x/t) - exp(-x/t))", "even",
     "a=2,5*Y b=-3,-1*Y c=-5,5*Y t=.5,3*X"),
    ("m*(p + q)^2/p*exp(-(p + q)*x)/(1 + q/p*exp(-(p + q)*x))^2", "even", "m=1,5*Y*X p=.005,.05/X q=.5,1.2/X"),
    ("E + 9*V*B/16*(((V/x)^(2/3) - 1)^3*P + ((V/x)^(2/3) - 1)^2*(6 - 4*(V/x)^(2/3)))", "kelvin",
     "E=-5,-1*Y V=29,35*X B=1,5*Y/X P=3,6"),
    ("a*exp(-exp(b - c*x))", "years", "a=1,5*Y c=.15,.33 b=2003,2006*c"),
    ("a*x^b", "years", "b=10,50 a=1,5*Y/2000**b"),
    ("a*exp(-x/t) + b*exp(-x/u)", "years", "t=4,5 u=15,30 a=1,5*Y*exp(2000/t) b=1,5*Y*exp(2000/u)"),
    ("(a + b*x)/(1 + c*x)", "years", "c=-.50125,-.50025/1000 b=1,5*Y*c a=-2009,-2001*b"),
    ("a*sin(w*x1 + v*x2 + p)", "two", "a=1,5*Y w=.3,2/X v=-1.5,1.5 p=-3,3"),
    ("a*x1^n*exp(-E/x2) + c", "two", "n=.5,2 E=2,10 a=1,5*Y/X**n c=0,1*Y"),
    ("V*x1/(K*(1 + x2/Ki) + x1)", "two", "V=1,5*Y K=.5,3*X Ki=1,5"),
    ("a*x1^b*x2^c", "two", "b=.3,2 c=-1,1 a=1,5*Y/X**b"),
    ("a*exp(-((x1 - m)/s)^2 - ((x2 - n)/t)^2) + c", "two", "a=1,5*Y m=3,7*X n=3,7 s=1.5,3*X t=1.5,3 c=0,1*Y"),
]  # fmt: skip


class Trial(NamedTuple):
    equation: str
    data: Dataset
    truth: dict
    rss: float
    """That of the true parameters, which the best fit cannot exceed."""


def trial(case, seed):
    equation, kind, ranges = CASES[case]
    random = np.random.default_rng([case, seed])
    n, unit = random.choice([30, 60, 200, 1000]), random.choice([1e-10, 1e-3, 1, 200, 1e6])
    if "sin" in equation or "cos(" in equation or ranges.count("=") > 6:
        n = max(n, 60)
    steps = np.linspace(0.1, 10, n) if random.random() < 0.6 else np.sort(random.uniform(0.1, 10, n))
    unit = 1.0 if kind in ("years", "plain") else unit
    offset = 2000.0 if kind == "years" else random.choice([0, -5, 200, 2000]) * unit * (kind == "far")
    x = {"log": 10 ** (0.4 * steps - 2), "kelvin": 25 + 1.5 * steps}.get(kind, steps) * unit + offset
    names = {"X": unit, "Y": random.choice([1e-19, 1e-4, 1, 1e8]), "O": offset, **FUNCTIONS}
    inputs = {"x1": x, "x2": random.uniform(0.5, 10, n)} if kind == "two" else {"x": x}
    truth = {}
    for text in ranges.split():
        name, low, high, rest = re.fullmatch(r"(\w+)=(-?[\d.]+),(-?[\d.]+)(.*)", text).groups()
        truth[name] = float(eval(f"{random.uniform(float(low), float(high))!r}{rest}", names | truth))
    exact = eval(equation.replace("^", "**"), names | truth | inputs)
    noise = random.normal(0, random.choice([0.002, 0.01, 0.05]) * np.ptp(exact), n)
    return Trial(equation, Dataset(np.column_stack(list(inputs.values())), exact + noise), truth, noise @ noise)
